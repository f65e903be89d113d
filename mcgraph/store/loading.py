"""What a load means: which chains are new, which are there already, and which would overwrite others."""

import warnings
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from dataclasses import replace as with_fields
from typing import Any

from mcgraph.alignment import AlignOptions
from mcgraph.alignment.joining import join
from mcgraph.chain import Chain
from mcgraph.errors import InputError, McgraphWarning, name_some
from mcgraph.store.parts import Contents, RunInfo
from mcgraph.store.writer import Writer


@dataclass(frozen=True)
class LoadSummary:
    loaded: int
    """The chains given that are now in the store."""
    unchanged: int
    """Those of them that were there already."""
    unmatched_ids: list[str] = field(default_factory=list)
    """The rollouts that have no gold question, and were left out."""
    missing: int = 0
    """The gold questions that have no rollout in the run."""

    @property
    def unmatched(self) -> int:
        return len(self.unmatched_ids)


def by_id(gold: Iterable[Chain]) -> dict[str, Chain]:
    chains: dict[str, Chain] = {}
    for chain in gold:
        if not _same(chains.setdefault(chain.name, chain), chain):
            raise InputError(f"two different gold chains have the id {chain.name}")
    if not chains:
        raise InputError("there are no chains to load")
    return chains


def load_gold(writer: Writer, given: dict[str, Chain], replace: bool) -> LoadSummary:
    stored = writer.contents(None) if writer.parts else Contents()
    merged, unchanged = _merge(stored, given, replace, f"dataset {writer.dataset}")
    if unchanged < len(given) or list(merged.chains) != list(stored.chains):
        if not stored.chains.keys() <= merged.chains.keys():
            _refuse_to_orphan_rollouts(writer, merged)
        changed = {id for id, chain in stored.chains.items() if not _same(chain, merged.chains.get(id))}
        runs = ((run, _without_reviews(rollouts, changed)) for run, rollouts in writer.stored_runs())
        writer.put_gold(merged, runs)
    return LoadSummary(len(given), unchanged)


def load_run(
    writer: Writer,
    name: str,
    rollouts: Iterable[Chain],
    replace: bool,
    metadata: Mapping[str, Any] | None,
    options: Mapping[str, Any],
) -> LoadSummary:
    gold = writer.chains(None)
    pairs, unmatched = join(rollouts, gold.values())
    unmatched_ids = [rollout.name for rollout in unmatched]
    if not pairs:
        raise InputError(_nothing_matches(unmatched_ids, gold, writer.dataset))

    old = writer.run(name) if name in writer.parts else None
    kept = old if old and not replace else RunInfo(name=name)
    run = RunInfo(
        name=name,
        options=with_fields(kept.options, **options),
        metadata=kept.metadata if metadata is None else dict(metadata),
    )
    stored = writer.contents(name) if old else Contents()
    given = {chain.name: rollout for rollout, chain in pairs}
    merged, unchanged = _merge(stored, given, replace, f"run {name}")
    same_chains = unchanged == len(given) and list(merged.chains) == list(stored.chains)
    if not (old and same_chains and _settings(old) == _settings(run)):
        writer.put_run(run, merged, gold)
    if unmatched:
        message = (
            f"{len(unmatched):,} with no gold question, left out of run {name}: {name_some(unmatched_ids)}"
        )
        warnings.warn(message, McgraphWarning, stacklevel=3)
    return LoadSummary(len(given), unchanged, unmatched_ids, len(gold) - len(merged.chains))


def _settings(run: RunInfo) -> tuple[AlignOptions, dict[str, Any]]:
    return run.options, run.metadata


def _merge(stored: Contents, given: dict[str, Chain], replace: bool, where: str) -> tuple[Contents, int]:
    """The part after the load, and how many of the given chains it held before."""
    differing = {id for id in given if id in stored.chains and not _same(stored.chains[id], given[id])}
    conflicts = [id for id in given if id in differing and not stored.chains[id].failure]
    if conflicts and not replace:
        raise InputError(
            f"{where} already holds other chains for {name_some(conflicts)}; --replace overwrites all of it"
        )
    chains = given if replace else stored.chains | given
    reviews = {id: found for id, found in stored.reviews.items() if id in chains and id not in differing}
    return Contents(chains, reviews), len(given.keys() & stored.chains.keys()) - len(differing)


def _same(one: Chain, other: Chain | None) -> bool:
    if other is None:
        return False
    return one == other or one.model_dump(mode="json") == other.model_dump(mode="json")


def _without_reviews(contents: Contents, ids: set[str]) -> Contents:
    return Contents(contents.chains, {id: found for id, found in contents.reviews.items() if id not in ids})


def _refuse_to_orphan_rollouts(writer: Writer, gold: Contents) -> None:
    for run in writer.runs:
        if orphans := [
            result["id"] for result in writer.results(run.name) if result["id"] not in gold.chains
        ]:
            raise InputError(
                f"the new gold lacks {name_some(orphans)}, which run {run.name} answers; "
                "drop that run first, or load the gold under another --dataset"
            )


def _nothing_matches(rollouts: list[str], gold: Mapping[str, Chain], dataset: str) -> str:
    if not rollouts:
        return "there are no rollouts to load"
    return (
        f"no rollout matches a gold question of dataset {dataset}, by id or by question text. "
        f"The rollouts are {name_some(rollouts, most=2)}; the gold is {name_some(gold, most=2)}"
    )
