"""Turning a part's contents into batches of rows."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from mcgraph.alignment import Alignment
from mcgraph.chain import Chain
from mcgraph.graph.chains import add_gold, add_prerequisites, add_rollout_results, add_rollout_steps
from mcgraph.graph.reviews import add_reviews
from mcgraph.graph.rows import GraphRows
from mcgraph.graph.uids import chain_uid, question_uid
from mcgraph.progress import OnProgress, counter
from mcgraph.store.engine import Update
from mcgraph.store.parts import REVIEWS, Contents, PartInfo, RunInfo

_GROUP_SIZE = 100_000  # chains, steps and results; each commit has a fixed cost, so more is quicker


def head_uid(part: PartInfo) -> str:
    return f"{part.prefix}head"


def visibility(part: PartInfo, *, live: bool) -> list[Update]:
    """Named queries start from a `Dataset` or a `Run` by name, so a nameless part is out of sight."""
    names = {"name": part.run.name, "dataset": part.dataset} if part.run else {"name": part.dataset}
    return [
        ("Part", part.prefix, {"live": live}),
        ("Run" if part.run else "Dataset", head_uid(part), names if live else dict.fromkeys(names)),
    ]


def catalogue_entry(part: PartInfo) -> GraphRows:
    graph = GraphRows()
    graph.add("Part", uid=part.prefix, dataset=part.dataset, live=False, info=part.model_dump_json())
    return graph


def gold_batches(part: PartInfo, gold: Contents, progress: OnProgress | None) -> Iterator[GraphRows]:
    count = counter("Storing gold", len(gold.chains), progress)
    graph = GraphRows()
    graph.add("Dataset", uid=head_uid(part))
    for group in _groups(part, gold):
        for id, uid in group.items():
            add_gold(graph, gold.chains[id], uid, gold_part=part.prefix, dataset=part.dataset)
            add_prerequisites(graph, gold.chains[id], uid)
            graph.link(head_uid(part), "HAS_QUESTION", question_uid(uid))
            _add_record(graph, uid, id, gold, result=None)
            count()
        yield graph
        graph = GraphRows()


def run_batches(
    part: PartInfo,
    run: RunInfo,
    rollouts: Contents,
    gold_part: PartInfo,
    gold: Mapping[str, Chain],
    progress: OnProgress | None,
) -> Iterator[GraphRows]:
    """Steps come ahead of their results, so the database writes the one while we diagnose for the other."""
    count = counter(f"Aligning {run.name}", len(rollouts.chains), progress)
    gold_uids = {id: chain_uid(gold_part.prefix, ordinal) for ordinal, id in enumerate(gold)}
    graph = GraphRows()
    settings = {"top_k": run.options.top_k, "strict_order": run.options.strict_order}
    graph.add("Run", uid=head_uid(part), evidence_key=run.evidence_key, **settings)
    for group in _groups(part, rollouts):
        alignments = {id: run.align(rollouts.chains[id], gold[id]) for id in group}
        for id, uid in group.items():
            add_rollout_steps(graph, alignments[id], uid, gold_part.prefix)
        yield graph
        graph = GraphRows()
        for id, uid in group.items():
            alignment = alignments.pop(id)
            result = result_of(alignment, run.name)
            add_rollout_results(graph, alignment, result, uid, gold_uids[id])
            graph.link(head_uid(part), "PRODUCED", uid)
            _add_record(graph, uid, id, rollouts, result)
            count()
        yield graph
        graph = GraphRows()


def _groups(part: PartInfo, contents: Contents) -> Iterator[dict[str, str]]:
    """The chains' uids by question id, in groups that bound the memory that their rows take."""
    group: dict[str, str] = {}
    size = 0
    for ordinal, (id, chain) in enumerate(contents.chains.items()):
        if size > _GROUP_SIZE:
            yield group
            group, size = {}, 0
        group[id] = chain_uid(part.prefix, ordinal)
        size += 1 + sum(1 + len(step.evidence or ()) for step in chain.steps or ())
    yield group


def result_of(alignment: Alignment, run: str) -> dict[str, Any]:
    return {"id": alignment.gold.name, "run": run} | alignment.to_dict()


def _add_record(
    graph: GraphRows, uid: str, id: str, contents: Contents, result: dict[str, Any] | None
) -> None:
    reviews = contents.reviews.get(id)
    graph.add(
        "Record",
        uid=f"{uid}/record",
        id=id,
        chain=contents.chains[id].to_json(),
        result=to_json(result).decode() if result else None,
        reviews=REVIEWS.dump_json(reviews).decode() if reviews else None,
    )
    add_reviews(graph, reviews or (), uid)
