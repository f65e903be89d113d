"""Errors in what was searched for: a hop that wasn't recovered, or a search that wasn't needed."""

from mcgraph.diagnosis.case import Case
from mcgraph.diagnosis.findings import Notes, numbered, quote

NOT_COMPARABLE = "the log's evidence can't be compared with the gold's, and it holds no passages"
NO_STEP_ANSWERS = "the evidence can't be compared, and the gold has no step answers to look for"
_NO_WORDS = "the log or the gold doesn't say what each step asks"
_HIDDEN_RESULTS = "the log doesn't show all that a search for the hop found"


def why_recovery_is_unknown(case: Case, hop: int) -> str:
    if case.hits is not None:
        return _HIDDEN_RESULTS if hop in case.hits else NO_STEP_ANSWERS
    steps = case.rollout.steps or ()
    has_text = any(item.text for step in steps for item in step.evidence or ())
    return NO_STEP_ANSWERS if has_text else NOT_COMPARABLE


def check_hops(case: Case, notes: Notes) -> None:
    """Name why each hop wasn't recovered: a miss, the wrong modality or no attempt."""
    for hop, recovered in case.recovered.items():
        attempts = case.attempts.get(hop, [])
        if recovered is None:
            reason = why_recovery_is_unknown(case, hop)
            if not attempts:
                notes.doubt(reason, "step_omission")
            if attempts or not case.gold_step(hop).asks or case.possible_attempts:
                notes.doubt(reason, "retrieval_failure")
                _doubt_the_modality(case, notes, hop, reason)
        elif not recovered and attempts:
            _name_the_miss(case, notes, hop, attempts)
        elif not recovered and hop in case.possible_attempts:
            notes.doubt(_NO_WORDS, "retrieval_failure", "step_omission")
            _doubt_the_modality(case, notes, hop, _NO_WORDS)
            notes.unexplained[hop] = f"hop {hop}{_subject(case, hop)} wasn't recovered, but {_NO_WORDS}"
        elif not recovered:
            notes.find("step_omission", hop, (), f"no search was made for hop {hop}{_subject(case, hop)}.")
    if case.hits is None:
        notes.doubt(why_recovery_is_unknown(case, case.hops[0]), "retrieval_failure", "step_omission")


def check_searches(case: Case, notes: Notes) -> None:
    """Name the searches that serve no gold step."""
    excused = {position for positions in case.possible_attempts.values() for position in positions}
    repeats: dict[int, list[int]] = {}
    for position in case.extra:
        if case.hits is None:
            notes.doubt(why_recovery_is_unknown(case, case.hops[0]), "spurious_step")
        elif position in excused:
            notes.doubt("a search may have been needed for a hop, and the log doesn't tell", "spurious_step")
        elif position in case.repeats:
            repeats.setdefault(case.repeats[position], []).append(position)
        else:
            asks = case.step(position).asks
            subject = f" ({quote(asks)})" if asks else ""
            notes.find("spurious_step", None, [position], f"step {position}{subject} serves no gold step.")
    for hop, positions in repeats.items():
        message = f"{numbered('step', positions)} searched again for hop {hop}, which was already recovered."
        notes.find("spurious_step", None, positions, message)
    if case.hits is None and any(len(positions) > 1 for positions in case.attempts.values()):
        notes.doubt(why_recovery_is_unknown(case, case.hops[0]), "spurious_step")


def _name_the_miss(case: Case, notes: Notes, hop: int, attempts: list[int]) -> None:
    wanted = case.gold_step(hop).modalities
    fitting = [at for at in attempts if _may_share(wanted, case.step(at).modalities)]
    if not fitting:
        used = " or ".join(dict.fromkeys(name for at in attempts for name in case.step(at).modalities))
        message = f"hop {hop} needs {' or '.join(wanted)} evidence, but {numbered('step', attempts)} searched"
        notes.find("modality_mismatch", hop, attempts, f"{message} only for {used}.")
        return
    answer = case.gold_step(hop).answer
    outcome = "didn't retrieve its evidence"
    if not case.evidence_key and answer:
        outcome = f"found nothing that bears out {quote(answer)}"
    message = f"{numbered('step', fitting)} searched for hop {hop}{_subject(case, hop)} and {outcome}."
    notes.find("retrieval_failure", hop, fitting, message)
    if wanted not in ((), ("text",)) and not any(case.step(at).modality for at in fitting):
        notes.doubt("the log doesn't give each search's modality", "modality_mismatch")


def _doubt_the_modality(case: Case, notes: Notes, hop: int, reason: str) -> None:
    """Where the gold and the rollout keep to one modality, there is no other to be mistaken for it."""
    wanted = case.gold_step(hop).modalities
    if any(wanted and set(step.modalities or ["text"]) - set(wanted) for step in case.rollout.steps or ()):
        notes.doubt(reason, "modality_mismatch")


def _may_share(one: tuple[str, ...], other: tuple[str, ...]) -> bool:
    return one == other or not one or not other or not set(one).isdisjoint(other)


def _subject(case: Case, hop: int) -> str:
    step = case.gold_step(hop)
    subject = step.asks or next((item.title for item in step.evidence or () if item.title), None)
    return f" ({quote(subject)})" if subject else ""
