"""What the alignment and the diagnosis add to a rollout's graph."""

from collections.abc import Mapping
from typing import Any

from mcgraph.alignment import Alignment
from mcgraph.graph.rows import GraphRows
from mcgraph.graph.uids import step_uid


def diagnosis_properties(result: Mapping[str, Any]) -> dict[str, Any]:
    """The properties of the rollout's `Chain` node."""
    return {key: result[key] for key in ("answer_agrees", "first_failure", "root_cause")} | result["errors"]


def add_diagnosis(
    graph: GraphRows, alignment: Alignment, result: Mapping[str, Any], uid: str, gold_uid: str
) -> None:
    for pair in alignment.pairs:
        step, gold_step = step_uid(uid, pair.rollout), step_uid(gold_uid, pair.gold)
        graph.link(step, "ALIGNS_WITH", gold_step, basis=pair.basis, weight=pair.weight)
    for hop, positions in (alignment.retrievers or {}).items():
        for position in positions:
            graph.link(step_uid(uid, position), "RECOVERS", step_uid(gold_uid, hop), basis="evidence")
    for number, finding in enumerate(result["findings"], 1):
        graph.add(
            "Finding",
            uid=f"{uid}/finding/{number}",
            type=finding["type"],
            message=finding["message"],
            gold_step=finding["gold"],
            consequence_of=finding["consequence_of"],
        )
        graph.link(uid, "HAS_FINDING", f"{uid}/finding/{number}")
