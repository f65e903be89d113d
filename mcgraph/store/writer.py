"""All-or-nothing writes: stage new parts out of sight, swap them in at once, then sweep the old away."""

import warnings
from collections.abc import Iterable, Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor

from mcgraph.chain import Chain
from mcgraph.errors import McgraphWarning, StoreError
from mcgraph.graph.rows import GraphRows
from mcgraph.progress import OnProgress
from mcgraph.store.parts import Contents, PartInfo, RunInfo
from mcgraph.store.snapshot import Snapshot
from mcgraph.store.staging import catalogue_entry, gold_batches, run_batches, visibility


class Writer(Snapshot):
    """A snapshot that holds the dataset's write lock."""

    progress: OnProgress | None = None

    def put_gold(self, gold: Contents, runs: Iterable[tuple[RunInfo, Contents]]) -> None:
        """Replace the whole dataset. Runs point into the gold, so they are written again with it."""
        part = PartInfo(dataset=self.dataset, n=len(gold.chains), reviewed=len(gold.reviews))
        self._stage(part, gold_batches(part, gold, self.progress))
        staged = [self._stage_run(run, rollouts, part, gold.chains) for run, rollouts in runs]
        self._swap([part, *staged], list(self.parts.values()))

    def put_run(self, run: RunInfo, rollouts: Contents, gold: Mapping[str, Chain]) -> None:
        """Add a run, or replace the one of its name. `gold` is the stored gold, in its order."""
        old = self.parts.get(run.name)
        self._swap([self._stage_run(run, rollouts, self.part(None), gold)], [old] if old else [])

    def remove(self, parts: Sequence[PartInfo]) -> None:
        self._swap([], parts)

    def sweep(self) -> None:
        """Delete the dataset's unpublished parts: those just replaced, and those that a dead writer left."""
        self.refresh()
        leftovers = [part for part in self.unpublished if part.dataset == self.dataset]
        for part in sorted(leftovers, key=lambda part: part.run is None):
            if self.progress:
                self.progress("Clearing the old copy", 0, None)
            self.session.delete(part.prefix)
        if leftovers and None in self.parts:
            self.session.delete_unused(self.part(None).prefix)

    def _stage_run(
        self, run: RunInfo, rollouts: Contents, gold_part: PartInfo, gold: Mapping[str, Chain]
    ) -> PartInfo:
        run = run.fitted_to([(rollout, gold[id]) for id, rollout in rollouts.chains.items()])
        part = PartInfo(dataset=self.dataset, n=run.n, reviewed=len(rollouts.reviews), run=run)
        self._stage(part, run_batches(part, run, rollouts, gold_part, gold, self.progress))
        return part

    def _stage(self, part: PartInfo, batches: Iterable[GraphRows]) -> None:
        with ThreadPoolExecutor(max_workers=1) as database:  # it writes a batch while we make the next
            # The entry goes first, so that a sweep can find whatever follows.
            writing = database.submit(self.session.insert, catalogue_entry(part))
            for batch in batches:
                writing.result()
                writing = database.submit(self.session.insert, batch)
            writing.result()

    def _swap(self, new: Sequence[PartInfo], old: Sequence[PartInfo]) -> None:
        hide = [update for part in old for update in visibility(part, live=False)]
        self.session.update(hide + [update for part in new for update in visibility(part, live=True)])
        try:
            self.sweep()
        except StoreError as error:
            message = f"the change is stored, and the next write will clear the old copy away ({error})"
            warnings.warn(message, McgraphWarning, stacklevel=2)
