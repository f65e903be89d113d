"""One way to read and one to write, whichever the engine."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from typing import TypeVar

from mcgraph.collector import collector_paused
from mcgraph.errors import StoreError
from mcgraph.progress import OnProgress
from mcgraph.store.engine import Engine
from mcgraph.store.snapshot import DEFAULT_DATASET, Snapshot
from mcgraph.store.writer import Writer

T = TypeVar("T")


class Store:
    def __init__(self, engine: Engine) -> None:
        self.engine = engine

    def read(self, dataset: str | None, work: Callable[[Snapshot], T]) -> T:
        """Run `work` on one published state. If a writer swaps a part meanwhile, it runs again."""
        swept = False
        while True:
            with collector_paused(), self.engine.reading() as session:
                snapshot = Snapshot(session, dataset)
                abandoned = snapshot.unpublished if self.engine.readers_exclude_writers else []
                if swept or not abandoned:
                    try:
                        result = work(snapshot)
                    except StoreError:
                        if self._is_current(snapshot, dataset):
                            raise
                    else:
                        if self._is_current(snapshot, dataset):
                            return result
                    continue
            swept = True
            for owner in {part.dataset for part in abandoned}:
                self._try_to_sweep(owner)

    @contextmanager
    def write(
        self, dataset: str | None, progress: OnProgress | None = None, *, create: bool = False
    ) -> Iterator[Writer]:
        if create and not self.engine.exists():
            name = dataset or DEFAULT_DATASET
        else:
            name = self.read(dataset, lambda snapshot: snapshot.dataset)
        staged = False
        try:
            with collector_paused(), self.engine.writing(name) as session:
                writer = Writer(session, name)
                writer.progress = progress
                writer.sweep()
                staged = True
                yield writer
        except Exception:
            if staged:
                self._try_to_sweep(name)
            raise

    def _is_current(self, snapshot: Snapshot, dataset: str | None) -> bool:
        if self.engine.readers_exclude_writers:
            return True
        before, after = (
            {part.prefix for part in state.published if dataset in (None, part.dataset)}
            for state in (snapshot, Snapshot(snapshot.session, dataset))
        )
        return before == after

    def _try_to_sweep(self, dataset: str) -> None:
        """On a full disk or a stopped server this fails too, and the next write sweeps."""
        with suppress(StoreError, OSError), self.engine.writing(dataset) as session:
            Writer(session, dataset).sweep()
