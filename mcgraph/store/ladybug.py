"""The embedded engine: one file, opened for each operation under a lock of our own."""

import sys
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any, TextIO

import ladybug
import portalocker

from mcgraph.errors import NotFoundError, StoreError
from mcgraph.store.engine import Session, check_format
from mcgraph.store.ladybug_log import trim_torn_record
from mcgraph.store.ladybug_session import LadybugSession

_MAGIC = b"LBUG"
_WRITE_AHEAD_LOGS = (".wal", ".wal.checkpoint")
_LOGS = (*_WRITE_AHEAD_LOGS, ".shadow")


class LadybugEngine:
    readers_exclude_writers = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path.resolve()

    def exists(self) -> bool:
        return self._path.exists() and not (self._path.is_file() and self._path.stat().st_size == 0)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if not self.exists():
            raise NotFoundError(f"there is no store at {self.name}; `mcgraph load GOLD_FILE` makes one")
        with self._lock() as lock:
            portalocker.lock(lock, portalocker.LockFlags.SHARED)
            if any(self._beside(suffix).exists() for suffix in _LOGS):
                # A writer died and left its log, which only a writer may replay.
                portalocker.unlock(lock)
                portalocker.lock(lock, portalocker.LockFlags.EXCLUSIVE)
                with self._session(self._path, write=True):
                    pass
            with self._session(self._path, write=False) as session:
                check_format(session, self.name)
                yield session

    @contextmanager
    def writing(self, dataset: str) -> Iterator[Session]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock() as lock:
            portalocker.lock(lock, portalocker.LockFlags.EXCLUSIVE)
            if not self.exists():
                self._create()
            with self._session(self._path, write=True) as session:
                check_format(session, self.name)
                yield session

    def close(self) -> None:
        """Nothing stays open between operations."""

    def _lock(self) -> TextIO:
        """The engine doesn't keep a reader and a writer in separate processes apart."""
        if self.exists() and not self._is_ladybug_file():
            raise StoreError(f"{self.name} is not an mcgraph store; name another path with --db")
        return self._beside(".lock").open("a")

    def _is_ladybug_file(self) -> bool:
        if not self._path.is_file():
            return False
        with self._path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(self._path.name + suffix)

    def _create(self) -> None:
        for suffix in (".new", *_LOGS, *(f".new{log}" for log in _LOGS)):
            self._beside(suffix).unlink(missing_ok=True)
        with self._session(self._beside(".new"), write=True) as session:
            session.create_schema()
        self._beside(".new").replace(self._path)

    @contextmanager
    def _session(self, path: Path, *, write: bool) -> Iterator[LadybugSession]:
        if write:  # opening replays whatever log a dead writer left
            for log in filter(Path.exists, map(self._beside, _WRITE_AHEAD_LOGS)):
                trim_torn_record(log)
        try:
            database = ladybug.Database(path, read_only=not write, **_memory_limits(write))
            with closing(database), closing(ladybug.Connection(database)) as connection:
                yield LadybugSession(connection, path, write)
        except RuntimeError as error:  # the engine's only exception
            raise StoreError(f"{self.name}: {error}") from error


def _memory_limits(write: bool) -> dict[str, Any]:
    """The engine's defaults claim most of the memory and 8 TB of addresses, and fail under a cap."""
    pool, addresses = (1 if write else 4) << 30, 1 << 38
    if sys.platform != "win32":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY:
            addresses = 1 << (cap // 6).bit_length() - 1
            pool = min(pool, addresses)
    return {"buffer_pool_size": pool, "max_db_size": addresses}
