"""Builds a hybrid knowledge base of the paper's size, and searches it beside an exact scan.

The passages and vectors are synthetic. The vectors come from an embeddings endpoint on loopback, so all of
the build is timed except the model.
"""

import base64
import multiprocessing
import resource
import tempfile
import time
import zlib
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import click
import numpy as np

from benchmarks.harness import seconds
from mcgraph import Evidence
from mcgraph.embeddings.vectors import Vectors, unit
from mcgraph.retrieval import KnowledgeBase, build_knowledge_base
from mcgraph.retrieval.dense import DenseIndex
from mcgraph.retrieval.lexical import LexicalIndex
from mcgraph.retrieval.ranking import best
from tests.servers import Response, ScriptedServer

DIMENSIONS = 384
TOPICS = np.random.default_rng(0).standard_normal((100, DIMENSIONS), dtype=np.float32)
VOCABULARY = 500_000
QUERIES = 100


def texts(count: int, words: int, seed: int) -> Iterator[str]:
    """Words by Zipf's law, stop words and all, so that the commonest are in nearly every passage."""
    random = np.random.default_rng(seed)
    for _ in range(count):
        yield " ".join(f"w{rank}" for rank in (VOCABULARY ** random.random(words)).astype(int).tolist())


def vector_of(text: str) -> Vectors:
    """One of 100 topics, with as much noise again: far more passages nearly tie than a shortlist holds."""
    random = np.random.default_rng(zlib.crc32(text.encode()))
    return unit([TOPICS[random.integers(len(TOPICS))] + random.standard_normal(DIMENSIONS, np.float32)])[0]


def embeddings(request: dict[str, Any]) -> Response:
    inputs = request.pop("input")  # the server keeps its requests
    return Response({"data": [{"embedding": base64.b64encode(vector_of(text)).decode()} for text in inputs]})


def build(folder: str, passages: int, url: str) -> None:
    corpus = (Evidence(id=str(n), text=text) for n, text in enumerate(texts(passages, 60, seed=1)))
    build_knowledge_base(corpus, folder, "hybrid", text_model="synthetic", base_url=url)


def timed(label: str, search: Callable[[Any], Any], queries: list[Any]) -> list[Any]:
    results, times = [], []
    for query in queries:
        start = time.perf_counter()
        results.append(search(query))
        times.append(1000 * (time.perf_counter() - start))
    print(f"{label:<34} median {np.median(times):6.1f} ms   95% {np.percentile(times, 95):6.1f} ms")
    return results


def report_searches(folder: str) -> None:
    kb = KnowledgeBase(folder)
    index = Path(folder, kb.manifest.index)
    queries = list(texts(QUERIES, 8, seed=2))
    vectors, stored = [vector_of(query) for query in queries], np.load(index / "text.npy", mmap_mode="r")
    exact = timed("exact scan (baseline)", lambda vector: best(stored @ vector, 10), vectors)
    found = timed("dense", partial(DenseIndex(index / "text.npy").search, k=10), vectors)
    timed("bm25", partial(LexicalIndex(index / "text.bm25").search, k=10), queries)
    timed("hybrid, from query to passages", partial(kb.search_text, k=10), queries)
    for k in (1, 10):
        recall = np.mean(
            [len({*ours[:k]} & {*true[:k]}) / k for ours, true in zip(found, exact, strict=True)]
        )
        print(f"dense recall@{k} against the exact scan: {recall:.3f}")


@click.command(help=__doc__)
@click.option("--passages", default=784_473, show_default=True)
def main(passages: int) -> None:
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(embeddings) as server:
        builder = multiprocessing.get_context("spawn").Process(
            target=build, args=(folder, passages, server.url)
        )
        took = seconds(lambda: (builder.start(), builder.join()))
        if builder.exitcode:
            raise click.ClickException("the build failed")
        peak = resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024
        size = sum(file.stat().st_size for file in Path(folder).rglob("*"))
        print(
            f"{passages:,} passages: {took:.0f} s, {peak / 1e9:.1f} GB at peak, {size / 1e9:.1f} GB on disk"
        )
        report_searches(folder)


if __name__ == "__main__":
    main()
