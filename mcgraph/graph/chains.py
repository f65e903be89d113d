"""Gold chains and aligned rollouts as nodes and relationships."""

from collections.abc import Collection, Mapping, Sequence
from typing import Any

from mcgraph.alignment import Alignment
from mcgraph.alignment.evidence import shared_evidence
from mcgraph.chain import Chain
from mcgraph.dependencies import dependencies, prerequisites
from mcgraph.diagnosis.ordering import unresolved_references
from mcgraph.graph.diagnosis import add_diagnosis, diagnosis_properties
from mcgraph.graph.rows import GraphRows
from mcgraph.graph.schema import SCORES
from mcgraph.graph.uids import answer_uid, evidence_uid, modality_uid, question_uid, step_uid
from mcgraph.topology import topology_of


def add_gold(graph: GraphRows, gold: Chain, uid: str, *, gold_part: str, dataset: str | None) -> None:
    topology, hops = topology_of(gold).value, gold.hops
    graph.add(
        "Question",
        uid=question_uid(uid),
        id=gold.name,
        dataset=dataset,
        text=gold.question,
        topology=topology,
        hops=None if gold.steps is None else len(hops),
        has_image=bool(gold.images),
    )
    graph.add("Chain", uid=uid, kind="gold", id=gold.name, topology=topology)
    graph.link(question_uid(uid), "HAS_CHAIN", uid)
    _add_steps(graph, gold, uid, gold_part, set(hops))
    _link_steps(graph, gold, uid)
    _add_evidence(graph, gold, uid, gold_part, trust_ids=True, resolved={})


def add_prerequisites(graph: GraphRows, gold: Chain, uid: str) -> None:
    """The closure of `DEPENDS_ON`. A query for it would walk every path, and there can be millions."""
    firm = prerequisites(gold)
    for position, needed in prerequisites(gold, strict=True).items():
        for earlier in needed:
            graph.link(
                step_uid(uid, position), "REQUIRES", step_uid(uid, earlier), firm=earlier in firm[position]
            )


def add_rollout_steps(graph: GraphRows, alignment: Alignment, uid: str, gold_part: str) -> None:
    """The half of a rollout's graph that needs no diagnosis."""
    rollout, key = alignment.rollout, alignment.evidence_key
    _add_steps(graph, rollout, uid, gold_part, set(alignment.searches))
    for position, mark in unresolved_references(rollout, alignment.gold):
        graph.nodes["SubQuestion"][step_uid(uid, position)]["unresolved_reference"] = mark
    # A result that is gold evidence by title or text points at the gold's own node, so a hit is a path.
    resolved: dict[tuple[int, int], list[str]] = {}
    if key and key != "id":
        for position, rank, _, item in shared_evidence(rollout, alignment.gold, key):
            resolved.setdefault((position, rank), []).append(evidence_uid(gold_part, item))
    _add_evidence(graph, rollout, uid, gold_part, trust_ids=key == "id", resolved=resolved)


def add_rollout_results(
    graph: GraphRows, alignment: Alignment, result: Mapping[str, Any], uid: str, gold_uid: str
) -> None:
    """The other half. `result` is the alignment's `to_dict()`, with the name of its `run`."""
    graph.add(
        "Chain",
        uid=uid,
        kind="rollout",
        id=result["id"],
        run=result["run"],
        topology=result["rollout_topology"],
        failure=result["failure"],
        **{score: result[score] for score in SCORES},
        **diagnosis_properties(result),
    )
    graph.link(question_uid(gold_uid), "HAS_CHAIN", uid)
    _link_steps(graph, alignment.rollout, uid)
    add_diagnosis(graph, alignment, uid, gold_uid)


def _add_steps(graph: GraphRows, chain: Chain, uid: str, gold_part: str, retrievals: Collection[int]) -> None:
    if chain.answer is not None:
        graph.add("Answer", uid=answer_uid(uid), text=chain.answer)
    for position, step in enumerate(chain.steps or (), 1):
        here = step_uid(uid, position)
        graph.add(
            "SubQuestion",
            uid=here,
            position=position,
            text=step.subquestion,
            query=step.query,
            is_retrieval=position in retrievals,
        )
        if position > 1:
            graph.link(step_uid(uid, position - 1), "NEXT", here)
        for name in step.modalities:
            modality = modality_uid(gold_part, name)
            graph.add("Modality", uid=modality, name=name)
            graph.link(here, "USES", modality)
        if step.answer is not None:
            graph.add("Answer", uid=answer_uid(here), text=step.answer)
            graph.link(here, "YIELDS", answer_uid(here))
    for edge in dependencies(chain):
        graph.link(
            step_uid(uid, edge.step), "DEPENDS_ON", step_uid(uid, edge.on), basis=edge.basis, words=edge.words
        )


def _link_steps(graph: GraphRows, chain: Chain, uid: str) -> None:
    for position in range(1, len(chain.steps or ()) + 1):
        graph.link(uid, "HAS_STEP", step_uid(uid, position))
    if chain.answer is not None:
        graph.link(uid, "CONCLUDES", answer_uid(uid))


def _add_evidence(
    graph: GraphRows,
    chain: Chain,
    uid: str,
    gold_part: str,
    *,
    trust_ids: bool,
    resolved: Mapping[tuple[int, int], Sequence[str]],
) -> None:
    for position, step in enumerate(chain.steps or (), 1):
        here = step_uid(uid, position)
        for rank, item in enumerate(step.evidence or (), 1):
            if (position, rank) in resolved:
                for target in dict.fromkeys(resolved[position, rank]):
                    graph.link(here, "RETRIEVED", target, rank=rank)
            else:
                target = evidence_uid(gold_part, item, trust_id=trust_ids)
                graph.add("Evidence", uid=target, id=item.id, title=item.title, text=item.text)
                graph.link(here, "RETRIEVED", target, rank=rank)
