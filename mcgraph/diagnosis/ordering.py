"""Errors of order: a hop before one that it needs, or a search sent with a blank still in it."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from mcgraph.chain import Chain
from mcgraph.dependencies import Dependency
from mcgraph.diagnosis.case import Case
from mcgraph.diagnosis.findings import Notes, numbered, quote
from mcgraph.diagnosis.searching import why_recovery_is_unknown
from mcgraph.language.placeholders import placeholders

UNRESOLVED = "unresolved reference"


def check_order(case: Case, notes: Notes, prerequisites: Callable[[], Mapping[int, set[int]]]) -> None:
    """Name each hop whose evidence came only before that of a hop that it depends on."""
    if case.hits is None:
        if len(case.rollout.steps or ()) > 1 and len(case.hops) > 1:
            notes.doubt(why_recovery_is_unknown(case, case.hops[0]), "order_dependency")
        return
    found = {hop: positions for hop, positions in case.hits.items() if positions}
    firsts = [positions[0] for positions in found.values()]
    needs = {} if firsts == sorted(firsts) else prerequisites()  # the gold's own order is always valid
    for hop, positions in found.items():
        late = [
            earlier for earlier in sorted(needs.get(hop, ())) if found.get(earlier, [0])[0] > positions[-1]
        ]
        if late:
            needed_at = sorted({found[earlier][0] for earlier in late})
            message = (
                f"hop {hop} was retrieved at step {positions[-1]}, but it depends on "
                f"{numbered('hop', late)}, which came only at {numbered('step', needed_at)}."
            )
            notes.find("order_dependency", hop, [positions[-1], *needed_at], message)


def check_references(case: Case, notes: Notes) -> None:
    """Name each search that went out with a mark such as `#1` in place of an earlier answer."""
    for position, mark in unresolved_references(case.rollout, case.gold):
        step = case.step(position)
        message = f"step {position} went out with the {UNRESOLVED} {mark}: {quote(step.query or step.asks)}."
        notes.find("order_dependency", case.hop_of(position), [position], message)


def unresolved_references(rollout: Chain, gold: Chain) -> Iterator[tuple[int, str]]:
    """Yield (rollout position, mark). A mark that the question or a gold answer has too is a name."""
    steps, gold_steps = [] if rollout.failure else rollout.steps or [], gold.steps or []
    for position, step in enumerate(steps, 1):
        for mark in placeholders(step.query or step.asks, max(len(steps), len(gold_steps))):
            is_a_name = any(mark in (text or "") for text in (gold.question, *(s.answer for s in gold_steps)))
            is_the_gold_plan = not step.query and any(step.asks == other.asks for other in gold_steps)
            if not is_a_name and not is_the_gold_plan:
                yield position, mark
                break


def check_shortcuts(case: Case, notes: Notes, edges: Sequence[Dependency]) -> None:
    """Name each hop that was reached without one that it depends on directly. That is no error."""
    skipped: dict[int, list[int]] = {}
    for edge in edges:
        if case.recovered.get(edge.step) and case.recovered.get(edge.on) is False:
            skipped.setdefault(edge.step, []).append(edge.on)
    for hop, earlier in skipped.items():
        positions = case.finders(hop)
        message = f"hop {hop} was reached at step {positions[0]} without {numbered('hop', sorted(earlier))}."
        notes.find("shortcut", hop, positions[:1], message)
