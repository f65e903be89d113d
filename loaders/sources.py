"""From what the user named (files, folders, globs, `-`) to open streams, with gzip unpacked."""

import glob
import gzip
import io
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from mcgraph.errors import InputError

Paths = str | os.PathLike[str] | Iterable[str | os.PathLike[str]]

SUFFIXES = (".json", ".jsonl", ".ndjson", ".parquet", ".txt")
MAX_EXPANSION = 200  # real logs expand 3 to 30 times
_FREE_EXPANSION = 1 << 20


class Source(NamedTuple):
    path: Path | None
    """`None` is standard input."""
    in_folder: bool = False
    """It wasn't named itself, so it may be some other file that lies there."""

    @property
    def name(self) -> str:
        return str(self.path or "standard input")


def find_sources(paths: Paths) -> list[Source]:
    """Each file once, in the order given. A folder gives its data files, at any depth, by name."""
    sources: dict[Path | None, Source] = {}
    for name in [paths] if isinstance(paths, str | os.PathLike) else paths:
        for source in _expand(os.fspath(name)):
            sources.setdefault(source.path and source.path.resolve(), source)
    return list(sources.values())


def _expand(name: str) -> Iterator[Source]:
    if name == "-":
        yield Source(None)
        return
    name = os.path.expanduser(name)  # noqa: PTH111 (Path would turn "" into ".")
    matches = [name] if name and Path(name).exists() else sorted(glob.glob(name, recursive=True))  # noqa: PTH207
    if not matches:
        raise InputError(f"{name}: no such file")
    for path in map(Path, matches):
        if not path.is_dir():
            yield Source(path)
            continue
        files = [
            file for file in sorted(path.rglob("*")) if _is_data(file.relative_to(path)) and file.is_file()
        ]
        if not files:
            raise InputError(f"{path}: the folder has no {', '.join(SUFFIXES)} file")
        yield from (Source(file, in_folder=True) for file in files)


def _is_data(path: Path) -> bool:
    hidden = any(part.startswith((".", "__MACOSX")) for part in path.parts)
    return not hidden and path.name.lower().removesuffix(".gz").endswith(SUFFIXES)


@contextmanager
def open_source(source: Source) -> Iterator["io.BufferedReader[Any]"]:
    with ExitStack() as stack:
        raw = stack.enter_context(source.path.open("rb")) if source.path else sys.stdin.buffer
        packed = _Counted(raw)
        stream = io.BufferedReader(packed)
        if stream.peek(2).startswith(b"\x1f\x8b"):
            stream = io.BufferedReader(_Counted(gzip.GzipFile(fileobj=stream), packed))
        yield stream


class _Counted(io.RawIOBase):
    """Counts the bytes read, and stops when they far outnumber those that they were unpacked from."""

    def __init__(self, stream: Any, packed: "_Counted | None" = None) -> None:
        self._stream, self._packed = stream, packed
        self.count = 0

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size: int = self._stream.readinto1(buffer) if self._packed else self._stream.readinto(buffer)
        self.count += size
        if self._packed and self.count > _FREE_EXPANSION + MAX_EXPANSION * self._packed.count:
            raise OSError(f"it expands past the limit of {MAX_EXPANSION} times its size; unpack it first")
        return size
