"""Errors after the search: evidence that was misread, or right facts put together wrongly."""

from mcgraph.diagnosis.case import Case
from mcgraph.diagnosis.findings import Notes, quote
from mcgraph.diagnosis.searching import why_recovery_is_unknown
from mcgraph.language.agreement import agrees

_ONLY_THE_PAGE = "the gold's page was retrieved, but perhaps not the part that holds the answer"


def check_step_answers(case: Case, notes: Notes, answer_agrees: bool | None) -> None:
    """Name each hop whose step had the evidence, asked the same thing and answered otherwise."""
    for hop, recovered in case.recovered.items():
        if recovered is None:
            notes.doubt(why_recovery_is_unknown(case, hop), "evidence_misinterpretation")
            if not answer_agrees:
                _note_a_wrong_answer(case, notes, hop)
        elif recovered:
            _check_reading(case, notes, hop)


def check_final_answer(case: Case, notes: Notes, answer_agrees: bool | None) -> None:
    """Name a wrong final answer that nothing earlier explains."""
    misread = any(finding.type == "evidence_misinterpretation" for finding in notes.findings)
    if answer_agrees or misread or False in case.recovered.values():
        return
    unknown = [hop for hop, recovered in case.recovered.items() if recovered is None]
    if unknown:
        notes.doubt(why_recovery_is_unknown(case, unknown[0]), "integration_failure")
    elif answer_agrees is None:
        notes.doubt("it isn't known whether the final answer is wrong", "integration_failure")
    elif any(_has_only_the_page(case, hop) for hop in case.hops):
        notes.doubt(_ONLY_THE_PAGE, "integration_failure")
    else:
        answer = case.rollout.answer
        outcome = "the rollout ended without an answer"
        if answer and not case.rollout.unfinished:
            expected = case.gold.answer or case.gold.aliases[0]
            outcome = f"the final answer is {quote(answer)} and not {quote(expected)}"
        notes.find("integration_failure", None, (), f"every hop was recovered, but {outcome}.")


def _check_reading(case: Case, notes: Notes, hop: int) -> None:
    expected = case.gold_step(hop).answer
    answered = [at for at in case.finders(hop) if case.step(at).answer]
    if not expected or not answered:
        side = "log" if expected else "gold"
        notes.doubt(f"the {side} has no answers to single steps", "evidence_misinterpretation")
        return
    verdicts = {at: _answers_alike(case, at, hop) for at in answered}
    if any(verdicts.values()):
        return
    wrong = [at for at, verdict in verdicts.items() if verdict is False and _answers_for(case, at, hop)]
    if not wrong:
        notes.doubt("no step's answer can be set against the gold step's", "evidence_misinterpretation")
    elif _has_only_the_page(case, hop):
        notes.doubt(_ONLY_THE_PAGE, "evidence_misinterpretation")
    else:
        given = quote(case.step(wrong[0]).answer or "")
        message = (
            f"step {wrong[0]} had the evidence for hop {hop}, but answered {given} and not {quote(expected)}."
        )
        notes.find("evidence_misinterpretation", hop, wrong, message)


def _answers_alike(case: Case, position: int, hop: int) -> bool | None:
    step = case.gold_step(hop)
    aliases = case.gold.aliases if step.answer == case.gold.answer else ()
    return agrees(case.step(position).answer or "", [step.answer or "", *aliases], step.asks)


def _answers_for(case: Case, position: int, hop: int) -> bool:
    """A search can bring a hop's evidence by chance, and its answer is then to another question."""
    if case.step(position).asks and case.gold_step(hop).asks:
        return case.asks_for(position, hop)
    return sum(position in positions for positions in (case.hits or {}).values()) == 1


def _has_only_the_page(case: Case, hop: int) -> bool:
    """Whether a hit by title is all there is, and the logged passages don't hold what the hop needs."""
    if case.evidence_key != "title":
        return False
    if case.supporters and hop in case.supporters:
        return not case.supporters[hop]
    passages = [item.text for step in case.rollout.steps or () for item in step.evidence or () if item.text]
    answer = case.gold.answer or ""
    return bool(passages) and all(agrees(passage, [answer]) is False for passage in passages)


def _note_a_wrong_answer(case: Case, notes: Notes, hop: int) -> None:
    """Without evidence to compare, a step that asks the same and answers otherwise still marks the place."""
    expected = case.gold_step(hop).answer
    answered = [at for at, step in enumerate(case.rollout.steps or (), 1) if step.answer]
    asked = [at for at in case.attempts.get(hop, ()) if at in answered and case.asks_for(at, hop)]
    if expected and asked and all(_answers_alike(case, at, hop) is False for at in answered):
        notes.unexplained[hop] = (
            f"step {asked[-1]} answered {quote(case.step(asked[-1]).answer or '')} and not {quote(expected)},"
            " but the log doesn't tell whether it missed the evidence or misread it"
        )
