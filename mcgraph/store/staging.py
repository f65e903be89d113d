"""Turning a part's contents into batches of rows."""

from collections.abc import Iterator, Mapping
from typing import Any

from pydantic_core import to_json

from mcgraph.alignment import Alignment
from mcgraph.chain import Chain
from mcgraph.graph.chains import add_gold, add_rollout
from mcgraph.graph.reviews import add_reviews
from mcgraph.graph.rows import GraphRows
from mcgraph.graph.uids import chain_uid, question_uid
from mcgraph.progress import OnProgress, tracked
from mcgraph.store.engine import Update
from mcgraph.store.parts import REVIEWS, Contents, PartInfo, RunInfo

_BATCH_ROWS = 250_000


def head_uid(part: PartInfo) -> str:
    return f"{part.prefix}head"


def visibility(part: PartInfo, *, live: bool) -> list[Update]:
    """Named queries start from a `Dataset` or a `Run` by name, so a part without its names is out of sight."""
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
    graph = GraphRows()
    graph.add("Dataset", uid=head_uid(part))
    for ordinal, (id, chain) in enumerate(tracked(gold.chains.items(), "Storing gold", progress)):
        uid = chain_uid(part.prefix, ordinal)
        add_gold(graph, chain, uid, gold_part=part.prefix, dataset=part.dataset)
        graph.link(head_uid(part), "HAS_QUESTION", question_uid(uid))
        _add_record(graph, uid, id, gold, result=None)
        if len(graph) > _BATCH_ROWS:
            yield graph
            graph = GraphRows()
    yield graph


def run_batches(
    part: PartInfo,
    run: RunInfo,
    rollouts: Contents,
    gold_part: PartInfo,
    gold: Mapping[str, Chain],
    progress: OnProgress | None,
) -> Iterator[GraphRows]:
    gold_uids = {id: chain_uid(gold_part.prefix, ordinal) for ordinal, id in enumerate(gold)}
    graph = GraphRows()
    graph.add(
        "Run",
        uid=head_uid(part),
        evidence_key=run.evidence_key,
        top_k=run.options.top_k,
        strict_order=run.options.strict_order,
    )
    for ordinal, (id, rollout) in enumerate(
        tracked(rollouts.chains.items(), f"Aligning {run.name}", progress)
    ):
        uid = chain_uid(part.prefix, ordinal)
        alignment = run.align(rollout, gold[id])
        result = result_of(alignment, run.name)
        add_rollout(graph, alignment, result, uid, gold_uids[id], gold_part.prefix)
        graph.link(head_uid(part), "PRODUCED", uid)
        _add_record(graph, uid, id, rollouts, result)
        if len(graph) > _BATCH_ROWS:
            yield graph
            graph = GraphRows()
    yield graph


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
