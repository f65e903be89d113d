"""Planner logs: a graph of sub-questions, each with the queries that its worker sent and what it found."""

from graphlib import CycleError, TopologicalSorter

from mcgraph.chain import Chain, Evidence, Step
from mcgraph.errors import InputError
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.predictions import answer_is_prediction, rollout_of
from mcgraph.loaders.formats.references import DEPENDS_ON, positions_of
from mcgraph.transcripts.passages import passages_in
from mcgraph.transcripts.transcript import Steps, Transcript

_NODES = ("plan_nodes", "plan", "nodes")
_ASKS = ("question", "subquestion")
_RESULTS = ("docs", "documents", "passages", "results")


def _read_rollout(record: Fields, context: Context) -> Chain:
    holder = record.child("trajectory") if record.inside("trajectory").has(*_NODES) else record
    holder.require(*_NODES)
    nodes = _in_working_order(holder.children(*_NODES), holder.path(*_NODES))
    steps = Steps()
    stands_for: list[list[int]] = []  # each node's step or, if it never searched, the steps that it rests on
    for node, needs in zip(nodes, positions_of(nodes), strict=True):
        positions = sorted({position for need in needs or () for position in stands_for[need - 1]})
        if node.peek("queries_used") == [] and not node.peek("chunk_id", *_RESULTS):
            stands_for.append(positions)
        else:
            steps.append(_step(node, None if needs is None else positions))
            stands_for.append([len(steps)])
    record.take("readable_trace")
    return rollout_of(record, Transcript(steps), answer_is_prediction(record))


def _in_working_order(nodes: list[Fields], path: str) -> list[Fields]:
    """As logged, unless a node comes before one that it depends on."""
    index = {node.id("id"): at for at, node in enumerate(nodes)}
    needs = {
        at: [index[id] for id in node.texts(*DEPENDS_ON) if id in index] for at, node in enumerate(nodes)
    }
    if all(need < at for at in needs for need in needs[at]):
        return nodes
    try:
        return [nodes[at] for at in TopologicalSorter(needs).static_order()]
    except CycleError:
        raise InputError(f"{path}: the dependencies form a cycle") from None


def _step(node: Fields, depends_on: list[int] | None) -> Step:
    """One step for a node. Its query is the first that really went out, and any rewordings are metadata."""
    queries = node.texts("queries_used", "queries", "query")
    evidence = None
    if node.has(*_RESULTS):
        evidence = passages_in(node.take(*_RESULTS))
    elif node.has("chunk_id"):
        evidence = [Evidence(id=id)] if (id := node.id("chunk_id")) else []
    return Step(
        subquestion=node.text(*_ASKS),
        query=queries[0] if queries else None,
        modality="text",
        evidence=evidence,
        answer=node.text("answer") or None,
        depends_on=depends_on,
        metadata={"id": node.id("id")} | ({"retries": queries[1:]} if queries[1:] else {}) | node.rest(),
    )


def _recognises(record: Fields) -> bool:
    holders = (record, record.inside("trajectory"))
    return any(holder.has("plan_nodes") or holder.first_item(*_NODES).has(*_ASKS) for holder in holders)


FORMAT = Format("planner", "planner graphs", _recognises, rollout=_read_rollout)
