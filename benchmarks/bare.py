"""What each engine needs for the same graph when the rows are already made."""

import tempfile
import uuid
from itertools import islice
from pathlib import Path

import neomodel

import mcgraph
from benchmarks.harness import seconds
from mcgraph import objects
from mcgraph.graph.rows import GraphRows
from mcgraph.store import open_store
from mcgraph.store.parts import Contents, PartInfo, RunInfo
from mcgraph.store.staging import gold_batches, run_batches

_NEOMODEL_SAMPLE = 500


def rows_of(files: list[Path]) -> list[list[GraphRows]]:
    """The batches of the gold and of each run, under one fresh prefix."""
    root = f"{uuid.uuid4().hex[:8]}-"
    gold = {chain.name: chain for chain in mcgraph.read_gold(files[0])}
    gold_part = PartInfo(prefix=f"{root}gold/", dataset="bare", n=len(gold))
    parts = [list(gold_batches(gold_part, Contents(gold), None))]
    for file in files[1:]:
        rollouts = Contents({chain.name: chain for chain in mcgraph.read_rollouts(file)})
        run = RunInfo(name=file.stem, evidence_key="id")
        part = PartInfo(prefix=f"{root}{file.stem}/", dataset="bare", n=len(gold), run=run)
        parts.append(list(run_batches(part, run, rollouts, gold_part, gold, None)))
    return parts


def _merged(parts: list[list[GraphRows]]) -> GraphRows:
    whole = GraphRows()
    for batch in (batch for part in parts for batch in part):
        for label, nodes in batch.nodes.items():
            whole.nodes[label] |= nodes
        for type, rows in batch.relationships.items():
            whole.relationships[type] += rows
    return whole


def _count(graph: GraphRows) -> int:
    return sum(map(len, [*graph.nodes.values(), *graph.relationships.values()]))


def _copy(batches: list[GraphRows]) -> float:
    with (
        tempfile.TemporaryDirectory() as folder,
        open_store(f"{folder}/bare.db").engine.writing("bare") as session,
    ):
        return seconds(lambda: [session.insert(batch) for batch in batches])


def _ladybug(parts: list[list[GraphRows]], db: mcgraph.Database) -> dict[str, float]:
    whole = _merged(parts)
    return {
        f"bare COPY of its {_count(whole):,} nodes and relationships at once": _copy([whole]),
        "bare COPY, a commit for each run": _copy([_merged([part]) for part in parts]),
    }


def _neo4j(parts: list[list[GraphRows]], db: mcgraph.Database) -> dict[str, float]:
    whole = _merged(parts)
    root = next(iter(whole.nodes["Dataset"])).partition("-")[0] + "-"
    objects.connect(db)

    def save_one_by_one() -> None:
        before = None
        for row in islice(whole.nodes["SubQuestion"].values(), _NEOMODEL_SAMPLE):
            step = objects.SubQuestion(**row | {"uid": f"{row['uid']}/object"}).save()
            step.depends_on.connect(before or step)
            before = step

    with db._store.engine.writing("bare") as session:
        try:
            unwind = seconds(lambda: session.insert(whole))
            with neomodel.db.transaction:
                pass  # connects before the clock starts
            each = seconds(save_one_by_one) / (2 * _NEOMODEL_SAMPLE)
        finally:
            session.delete(root)
    return {
        "bare batched UNWIND": unwind,
        f"neomodel's save and connect, scaled up from {2 * _NEOMODEL_SAMPLE:,}": each * _count(whole),
    }


BASELINES = {"ladybug": _ladybug, "neo4j": _neo4j}
