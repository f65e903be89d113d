"""Whether retrieved text bears out a gold step's answer. It needs no ids."""

from collections.abc import Iterable
from typing import NamedTuple

from mcgraph.alignment.asking import gold_asks
from mcgraph.alignment.similarity import cosines
from mcgraph.chain import Chain, Evidence, Step
from mcgraph.language.facts import Facts, key_facts, spellings, yes_or_no
from mcgraph.language.words import fold, name_stems, names, stem_sequence, stems, stems_in, trace

_SHARE_OF_A_STATEMENT = 0.6
_WORDS_BETWEEN = 2  # that a passage may put inside a phrase, such as a middle name
_SAME_MEANING = 0.8  # cosine


class _Claim(NamedTuple):
    """One wording of a gold step's answer, with the sub-question that it answers."""

    answer: str
    facts: Facts
    asks: str
    is_about_a_picture: bool
    traces: list[str]
    fewest_traces: float
    """How many of the facts' `traces` a passage must have to be worth reading."""


def readable(item: Evidence, step: Step) -> str:
    """A result's words. A picture's title is its caption, but a passage's title alone says too little."""
    if item.text:
        return f"{item.title}\n{item.text}" if item.title else item.text
    return item.title if item.title and (item.image or "image" in step.modalities) else ""


def logs_passages(rollout: Chain) -> bool:
    return any(readable(item, step) for step in rollout.steps or () for item in step.evidence or ())


def supporters(rollout: Chain, gold: Chain, top_k: int | None, model: str | None) -> dict[int, list[int]]:
    """For each gold hop that has an answer to check, the rollout steps whose results bear it out."""
    asks, steps = gold_asks(gold), gold.steps or []
    claims = {hop: found for hop in gold.hops if (found := _claims(steps[hop - 1], asks[hop]))}
    if not claims:
        return {}
    positions = _passages(rollout, top_k)
    found_by: dict[int, set[int]] = {hop: set() for hop in claims}
    for passage, at in positions.items():
        for hop in _borne_out(passage, claims):
            found_by[hop].update(at)
    if model:
        for hop, passage in _paraphrases({hop: found[0] for hop, found in claims.items()}, positions, model):
            found_by[hop].update(positions[passage])
    return {hop: sorted(at) for hop, at in found_by.items()}


def _passages(rollout: Chain, top_k: int | None) -> dict[str, list[int]]:
    """Each distinct passage, with the steps that retrieved it."""
    positions: dict[str, list[int]] = {}
    for position, step in enumerate(rollout.steps or (), 1):
        for item in (step.evidence or ())[:top_k]:
            if passage := readable(item, step):
                positions.setdefault(passage, []).append(position)
    return positions


def _claims(step: Step, asks: str) -> list[_Claim]:
    answer = step.answer or ""
    if yes_or_no(answer) is not None and len(answer.split()) == 1:
        return []  # no passage says "yes"
    claims = []
    for said in spellings(answer):
        if (facts := key_facts(said, asks)).stems:
            fewest = 1 if facts.is_phrase else _SHARE_OF_A_STATEMENT * len(facts.stems)
            traces = [trace(found) for found in facts.stems]
            claims.append(_Claim(said, facts, asks, "image" in step.modalities, traces, fewest))
    return claims


def _borne_out(passage: str, claims: dict[int, list[_Claim]]) -> list[int]:
    has = fold(passage).__contains__
    likely = [
        (hop, claim)
        for hop, wordings in claims.items()
        for claim in wordings
        if sum(map(has, claim.traces)) >= claim.fewest_traces
    ]
    held = stems_in(passage) if likely else set()
    return [hop for hop, claim in likely if _bears_out(passage, held, claim)]


def _bears_out(passage: str, held: set[str], claim: _Claim) -> bool:
    facts = claim.facts
    if held.isdisjoint(facts.stems):
        return False
    if facts.is_phrase and (facts.names or facts.numbers or facts.is_choice):
        stated = _holds_the_phrase(passage, held, claim)
    else:
        stated = len(facts.stems & held) >= _SHARE_OF_A_STATEMENT * len(facts.stems)
        stated = stated and _holds_the_names(held, facts)
    return stated and _is_on_the_subject(passage, held, claim)


def _holds_the_names(held: set[str], facts: Facts) -> bool:
    found = [2 * len(name & held) > len(name) for name in facts.names] + [n in held for n in facts.numbers]
    return sum(found) >= _SHARE_OF_A_STATEMENT * len(found)


def _holds_the_phrase(passage: str, held: set[str], claim: _Claim) -> bool:
    """Whether each part between commas is there. A place may lack the region that follows its name."""
    parts = claim.answer.split(", ")
    if not claim.facts.numbers and stems(parts[0]) & claim.facts.stems:
        parts = parts[:1]
    return all(_stand_together(_core(part, claim.facts), passage, held) for part in parts)


def _core(phrase: str, facts: Facts) -> frozenset[str]:
    """A phrase without its mere wording: "Federal District" of "the former Federal District"."""
    named = name_stems(phrase)
    if facts.numbers:
        return stems(phrase) & (named | facts.stems)
    return named if len(named) > 1 and named & facts.stems and not facts.is_choice else stems(phrase)


def _stand_together(wanted: frozenset[str], passage: str, held: set[str]) -> bool:
    if not wanted <= held:
        return False
    if len(wanted) <= 1:
        return True
    sequence, width = stem_sequence(passage), len(wanted) + _WORDS_BETWEEN
    return any(
        stem in wanted and wanted.issubset(sequence[start : start + width])
        for start, stem in enumerate(sequence)
    )


def _is_on_the_subject(passage: str, held: set[str], claim: _Claim) -> bool:
    """An answer in a passage on something else is a coincidence. But no passage describes a picture."""
    asked = stems(claim.asks) - stems(claim.answer) if claim.facts.is_phrase else stems(claim.asks)
    if claim.is_about_a_picture or not asked:
        return True
    subjects = [name for name in (stems(name) & asked for name in names(claim.asks)) if name]
    for name in subjects:
        if 2 * len(name & held) > len(name) and _stand_together(name & held, passage, held):
            return True
    rest = asked.difference(*subjects)
    shared = len(rest & held)
    return 2 * shared >= len(rest) and shared >= 3 if subjects else 3 * shared >= len(rest)


def _paraphrases(claims: dict[int, _Claim], passages: Iterable[str], model: str) -> list[tuple[int, str]]:
    """The passages that mean what a statement says. They must still hold its names and numbers."""
    statements = {hop: claim for hop, claim in claims.items() if not claim.facts.is_phrase}
    texts = list(passages)
    rows = cosines([claim.answer for claim in statements.values()], texts, model)
    return [
        (hop, passage)
        for (hop, claim), row in zip(statements.items(), rows, strict=True)
        for passage, cosine in zip(texts, row, strict=True)
        if cosine >= _SAME_MEANING and _holds_the_names(stems_in(passage), claim.facts)
    ]
