"""The models of a dense knowledge base, and the vectors that it stores."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import TypeVar

import numpy as np

from mcgraph.cache import DiskCache
from mcgraph.client.workers import as_completed
from mcgraph.embeddings import LocalImageModel, LocalTextModel, Vectors, embed_cached
from mcgraph.embeddings.remote import RemoteTextModel
from mcgraph.errors import ModelError
from mcgraph.images import ImageFolders
from mcgraph.progress import OnProgress
from mcgraph.retrieval.dense import write_shortlist_index, write_vectors
from mcgraph.retrieval.items import Items, Kind, picture_digest, searchable_text
from mcgraph.retrieval.manifest import Manifest

T = TypeVar("T")

_TEXTS_AT_ONCE = 32  # what Hugging Face's embedding server takes by default
_REQUESTS_AT_ONCE = 8
_PICTURES_AT_ONCE = 16


def text_model_of(manifest: Manifest) -> LocalTextModel | RemoteTextModel:
    name = manifest.text_model or ""
    return RemoteTextModel(name, manifest.base_url) if manifest.base_url else LocalTextModel(name)


class VectorWriter:
    """Writes `text.npy`, `image.npy` (pictures by text) and `picture.npy` (pictures by picture)."""

    def __init__(
        self, folder: Path, manifest: Manifest, items: Items, cache: DiskCache, progress: OnProgress | None
    ) -> None:
        self._folder, self._manifest, self._items, self._cache = folder, manifest, items, cache
        self._progress = progress or (lambda *_: None)

    def write(self, folders: ImageFolders) -> None:
        if self._manifest.passages:
            self._write_texts("text", self._manifest.passages)
        if self._manifest.image_model:
            self._write_pictures(LocalImageModel(self._manifest.image_model), folders)
        elif self._manifest.images:
            self._write_texts("image", self._manifest.images)
        for path in sorted(self._folder.glob("*.npy")):
            self._progress("Indexing vectors", 0, None)
            write_shortlist_index(path)

    def _write_texts(self, kind: Kind, count: int) -> None:
        model = text_model_of(self._manifest)
        embed = partial(embed_cached, embed=model.embed_passages, cache=self._cache, scope=model.identity)

        def batches() -> Iterator[Vectors]:
            done = 0
            for page in self._items.pages(kind):
                self._progress("Embedding texts", done, count)
                texts = [searchable_text(item) for item in page]
                yield _in_parallel(embed, texts) if self._manifest.base_url else embed(texts)
                done += len(page)

        write_vectors(self._folder / f"{kind}.npy", count, batches())

    def _write_pictures(self, model: LocalImageModel, folders: ImageFolders) -> None:
        """A text's dot product with `image.npy` is the mean of its similarities to picture and caption."""
        count = self._manifest.images
        named = [(searchable_text(i), i.image or "") for page in self._items.pages("image") for i in page]
        files = {row: path for row, (_, name) in enumerate(named) if (path := folders.find(name))}
        captions = {row: caption for row, (caption, _) in enumerate(named) if caption}

        def embed_files(paths: list[Path]) -> Vectors:
            keys = [picture_digest(path) for path in paths]
            path_of = dict(zip(keys, paths, strict=True))
            scope = [model.identity, "picture"]
            return embed_cached(
                keys, lambda new: model.embed_pictures([path_of[key] for key in new]), self._cache, scope
            )

        def embed_captions(texts: list[str]) -> Vectors:
            return embed_cached(texts, model.embed_queries, self._cache, [model.identity, "caption"])

        pictures = self._embed_rows(files, embed_files, "Embedding pictures")
        write_vectors(self._folder / "picture.npy", count, [pictures])
        parts = [(pictures, files)]
        if captions:
            parts.append((self._embed_rows(captions, embed_captions, "Embedding captions"), captions))
        for vectors, known in parts:
            # Texts lie much nearer to texts than to pictures: with a zero here, an item could never be found.
            vectors[[row for row in range(count) if row not in known]] = vectors.sum(axis=0) / len(known)
            vectors /= len(parts)
        if captions:
            pictures += parts[1][0]
        write_vectors(self._folder / "image.npy", count, [pictures])

    def _embed_rows(self, inputs: dict[int, T], embed: Callable[[list[T]], Vectors], stage: str) -> Vectors:
        """A row for every image: zeros where it has no input."""
        rows = list(inputs)
        vectors = np.zeros((0, 0), np.float32)
        for start in range(0, len(rows), _PICTURES_AT_ONCE):
            self._progress(stage, start, len(rows))
            batch = rows[start : start + _PICTURES_AT_ONCE]
            embedded = embed([inputs[row] for row in batch])
            if start == 0:
                vectors = np.zeros((self._manifest.images, embedded.shape[1]), np.float32)
            vectors[batch] = embedded
        return vectors


def _in_parallel(embed: Callable[[list[str]], Vectors], texts: list[str]) -> Vectors:
    def embed_from(start: int) -> Vectors:
        return embed(texts[start : start + _TEXTS_AT_ONCE])

    batches = {}
    for start, vectors in as_completed(embed_from, range(0, len(texts), _TEXTS_AT_ONCE), _REQUESTS_AT_ONCE):
        if isinstance(vectors, ModelError):
            raise ModelError(f"{vectors}\nThe same command goes on from here.")
        batches[start] = vectors
    return np.concatenate([batches[start] for start in sorted(batches)])
