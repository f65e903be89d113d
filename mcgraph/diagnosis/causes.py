"""Applying the rules, and telling causes from their consequences."""

from typing import NamedTuple

from mcgraph.dependencies import dependencies, prerequisites
from mcgraph.diagnosis.case import Case
from mcgraph.diagnosis.findings import ERROR_TYPES, ErrorType, Finding, Notes
from mcgraph.diagnosis.grounding import check_grounding
from mcgraph.diagnosis.ordering import UNRESOLVED, check_order, check_references, check_shortcuts
from mcgraph.diagnosis.reading import check_final_answer, check_step_answers
from mcgraph.diagnosis.searching import check_hops, check_searches

# Where one place has several errors, the earlier here explains the later.
_PRECEDENCE = (
    "modality_mismatch",
    "retrieval_failure",
    "step_omission",
    "evidence_misinterpretation",
    "hallucination",
    "order_dependency",
    "integration_failure",
    "spurious_step",
    "shortcut",
)


class Diagnosis(NamedTuple):
    errors: dict[ErrorType, bool | None]
    findings: list[Finding]
    first_failure: int | None
    root_cause: ErrorType | None
    unknown: dict[str, str]
    """Why each `None` in `errors` is one and, under `root_cause`, why a first failure has no type."""


def diagnose(case: Case, answer_agrees: bool | None, *, strict_order: bool = False) -> Diagnosis:
    """Apply every rule that the log and the gold allow."""
    notes = _apply_rules(case, answer_agrees, strict_order)
    findings = sorted(notes.findings, key=_place_in_the_story)
    wrong = {*notes.unexplained, *(f.gold for f in findings if f.gold and f.type != "shortcut")}
    first_failure = min(wrong, default=None)
    if len(wrong) > 1:
        needs = prerequisites(case.gold, strict=True)
        findings = [_with_its_cause(finding, wrong, needs) for finding in findings]
    if first_failure:
        findings = [
            f._replace(consequence_of=first_failure) if _is_in_the_final_answer(f) else f for f in findings
        ]

    found = {finding.type for finding in findings}
    errors = {type: type in found or (None if type in notes.doubts else False) for type in ERROR_TYPES}
    unknown: dict[str, str] = {type: notes.doubts[type] for type in ERROR_TYPES if errors[type] is None}
    root_cause = _root_cause(findings, first_failure)
    if first_failure and not root_cause:
        unknown["root_cause"] = notes.unexplained[first_failure]
    return Diagnosis(errors, findings, first_failure, root_cause, unknown)


def is_unresolved_reference(type: str, message: str) -> bool:
    return type == "order_dependency" and UNRESOLVED in message


def _apply_rules(case: Case, answer_agrees: bool | None, strict_order: bool) -> Notes:
    notes = Notes()
    if case.rollout.failure or case.rollout.steps is None:
        notes.doubt("the log has no steps", *ERROR_TYPES)
        return notes
    check_references(case, notes)
    check_grounding(case, notes)
    if not case.hops:
        notes.doubt("the gold has no steps", *(type for type in ERROR_TYPES if type != "hallucination"))
        return notes
    check_hops(case, notes)
    check_searches(case, notes)
    check_order(case, notes, lambda: prerequisites(case.gold, strict=strict_order))
    if True in case.recovered.values() and False in case.recovered.values():
        edges = [edge for edge in dependencies(case.gold) if strict_order or edge.basis != "sequence"]
        check_shortcuts(case, notes, edges)
    check_step_answers(case, notes, answer_agrees)
    check_final_answer(case, notes, answer_agrees)
    return notes


def _place_in_the_story(finding: Finding) -> tuple[bool, int, int]:
    unresolved = is_unresolved_reference(finding.type, finding.message)
    return finding.gold is None, finding.gold or 0, -1 if unresolved else _PRECEDENCE.index(finding.type)


def _with_its_cause(finding: Finding, wrong: set[int], needs: dict[int, set[int]]) -> Finding:
    """A search with a blank in it fails whatever came before, so it is nobody's consequence."""
    if (
        not finding.gold
        or finding.type == "shortcut"
        or is_unresolved_reference(finding.type, finding.message)
    ):
        return finding
    return finding._replace(consequence_of=min(wrong & needs[finding.gold], default=None))


def _is_in_the_final_answer(finding: Finding) -> bool:
    return finding.gold is None and not finding.rollout


def _root_cause(findings: list[Finding], first_failure: int | None) -> ErrorType | None:
    for finding in findings:
        unresolved = is_unresolved_reference(finding.type, finding.message)
        if finding.type != "shortcut" and (first_failure in (None, finding.gold) or unresolved):
            return finding.type
    return None
