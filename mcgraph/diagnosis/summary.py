"""A run's diagnosis: what goes wrong most, with an example of each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from typing import Any

from mcgraph.diagnosis.causes import is_unresolved_reference
from mcgraph.diagnosis.findings import ERROR_TYPES
from mcgraph.topology import confusion

Result = Mapping[str, Any]

_WORST_LISTED = 10


def summarise(results: Iterable[Result]) -> dict[str, Any]:
    """Sum up alignments, given as `Alignment.to_dict()`. This is what `mcgraph diagnose --json` prints.

    A rate is the rollouts that have the error ÷ all rollouts, and `None` if it is unknown for all.
    """
    questions = list(results)
    verdicts = {type: Counter(result["errors"][type] for result in questions) for type in ERROR_TYPES}
    answers = Counter(result["answer_agrees"] for result in questions)
    failures = Counter(result["first_failure"] for result in questions if result["first_failure"])
    return {
        "n": len(questions),
        "answers": {"right": answers[True], "wrong": answers[False], "unknown": answers[None]},
        "root_causes": _root_causes(questions),
        "rates": {
            type: count[True] / len(questions) if count[None] < len(questions) else None
            for type, count in verdicts.items()
        },
        "unknown": {type: count[None] for type, count in verdicts.items()},
        "unknown_reasons": {
            type: Counter(r["unknown"][type] for r in questions if type in r["unknown"]).most_common(1)[0][0]
            for type, count in verdicts.items()
            if count[None]
        },
        "first_failures": {str(hop): failures[hop] for hop in sorted(failures)},
        "shortcuts": sum(any(f["type"] == "shortcut" for f in result["findings"]) for result in questions),
        "topology_confusion": confusion(questions),
        "worst": [result["id"] for result in _worst(questions)],
        "questions": questions,
    }


def _root_causes(questions: list[Result]) -> list[dict[str, Any]]:
    """The most common first. A `type` of `None` gathers the first failures that the log doesn't explain."""
    groups: dict[str | None, list[Result]] = {}
    for result in questions:
        if result["root_cause"] or result["first_failure"]:
            groups.setdefault(result["root_cause"], []).append(result)
    causes = [
        {
            "type": type,
            "n": len(group),
            "share": len(group) / len(questions),
            "wrong_answers": sum(result["answer_agrees"] is False for result in group),
            "unresolved_references": sum(map(_starts_with_an_unresolved_reference, group)),
            "example": _example(group),
        }
        for type, group in groups.items()
    ]
    return sorted(causes, key=lambda cause: (-cause["n"], -cause["wrong_answers"], cause["type"] or "~"))


def _cause(result: Result) -> Result:
    """The finding that is the root cause."""
    found = (finding for finding in result["findings"] if finding["type"] == result["root_cause"])
    return next(found, None) or {"type": None, "gold": result["first_failure"], "message": _untyped(result)}


def _untyped(result: Result) -> str:
    reason: str = result["unknown"]["root_cause"]
    return f"{reason[0].upper()}{reason[1:]}."


def _starts_with_an_unresolved_reference(result: Result) -> bool:
    cause = _cause(result)
    return is_unresolved_reference(cause["type"], cause["message"])


def _example(group: list[Result]) -> dict[str, Any]:
    """The plainest case: of the usual kind, with a wrong answer, and with little else going on."""
    usual = 2 * sum(map(_starts_with_an_unresolved_reference, group)) > len(group)
    result = min(
        group,
        key=lambda result: (
            _starts_with_an_unresolved_reference(result) != usual,
            result["answer_agrees"] is not False,
            _cause(result)["gold"] != result["first_failure"],
            len(result["findings"]),
            result["id"],
        ),
    )
    cause = _cause(result)
    return {"id": result["id"], "gold": cause["gold"], "message": cause["message"]}


def _worst(questions: list[Result]) -> list[Result]:
    """Wrong answers first, then by the least recovered, the most errors and the lowest F1."""

    def badness(result: Result) -> tuple[bool, float, int, float, str]:
        known = [result[score] for score in ("recall", "support") if result[score] is not None]
        errors = sum(finding["type"] != "shortcut" for finding in result["findings"])
        return (
            result["answer_agrees"] is not False,
            max(known, default=1),
            -errors,
            result["f1"] or 0,
            result["id"],
        )

    troubled = (r for r in questions if r["answer_agrees"] is False or r["root_cause"] or r["first_failure"])
    return sorted(troubled, key=badness)[:_WORST_LISTED]
