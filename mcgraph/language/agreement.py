"""Whether an answer carries the key facts of another, however it is worded."""

from collections.abc import Iterable

from mcgraph.language.facts import Facts, declines, key_facts, spellings, yes_or_no
from mcgraph.language.tokens import tokens
from mcgraph.language.words import name_stems, names, numbers, stem_sequence, stems, words

# Shares of a statement's facts. Between the two, the case is too close to call.
_ENOUGH = 0.7
_TOO_FEW = 0.4


def agrees(answer: str, references: Iterable[str], question: str = "") -> bool | None:
    """`True` if the answer agrees with any reference, `False` if it is wrong by all, else `None`.

    >>> agrees("It lies in Hays County.", ["Hays"]), agrees("Cobb County", ["Hays County"])
    (True, False)
    >>> agrees("May 1987", ["4 May 1987"]) is None
    True
    """
    verdict: bool | None = False
    for reference in references:
        for spelling in spellings(reference):
            found = answer == spelling or _agrees(answer, spelling, question)
            if found:
                return True
            if found is None:
                verdict = None
    return verdict


def _agrees(answer: str, reference: str, question: str) -> bool | None:
    expected, given = yes_or_no(reference), yes_or_no(answer)
    if expected is not None and given is not None:
        return expected == given
    if expected is not None and len(tokens(reference)) == 1:
        return False if declines(answer) else None
    facts = key_facts(reference, question)
    if not facts.stems or all(len(stem) == 1 and stem.isascii() and stem.isalpha() for stem in facts.stems):
        return tokens(answer) == tokens(reference) != []  # "The Who" or "B": only the same words will do
    if facts.is_phrase and facts.is_choice:
        return _makes_the_choice(answer, facts, question)
    if facts.is_phrase:
        return _has_the_phrase(answer, reference, facts, question)
    return _has_the_statement(answer, facts, question)


def _makes_the_choice(answer: str, facts: Facts, question: str) -> bool | None:
    """For "which came first, A or B?", an answer that names both can't be read by its words alone."""
    said = stems(answer)
    others = (said & name_stems(question)) - facts.stems
    if facts.stems <= said:
        return None if others else True
    if not said & facts.stems or others:
        return False
    return True if said <= facts.stems and 2 * len(said) >= len(facts.stems) else None


def _has_the_phrase(answer: str, reference: str, facts: Facts, question: str) -> bool | None:
    said = stems(answer)
    if _is_the_same_word(answer, reference):
        return True
    own = said - stems(reference) - stems(question)
    missing = facts.stems - said - {stem[0] for stem in own if stem.isalpha()}  # "J." is "John"
    if not missing:
        # The question may have given the very word that tells two names apart.
        another_name = own & name_stems(answer) and (name_stems(reference) & stems(question)) - said
        return None if another_name else True
    if missing == facts.stems:
        return None if len(said) > 1 and said < stems(reference) and not facts.numbers else False
    if missing & facts.numbers:
        return False if own & numbers(answer) or not said & facts.numbers else None
    if facts.numbers and not any(name & missing for name in facts.names):
        return True  # only a unit or a qualifier is missing
    if not own:
        return True if _is_a_short_form(answer, reference) else None
    rival = own & name_stems(answer) and not any(a[:4] == b[:4] for a in own for b in missing)
    return False if rival and 2 * len(missing) >= len(facts.stems) else None


def _is_the_same_word(answer: str, reference: str) -> bool:
    """Whether the two differ only in spacing, or one is the other's initials."""
    short, long = sorted((answer, reference), key=len)
    letters = "".join(words(short))
    if letters == "".join(words(long)):
        return True
    return short.isupper() and len(letters) > 1 and letters == "".join(s[0] for s in stem_sequence(long))


def _is_a_short_form(answer: str, reference: str) -> bool:
    """Whether the answer is a place without its region, or a name without its middle."""
    said, whole = stems(answer), stem_sequence(reference)
    if numbers(reference) - said:
        return False
    return said >= stems(reference.partition(",")[0]) or {whole[0], whole[-1]} <= said


def _has_the_statement(answer: str, facts: Facts, question: str) -> bool | None:
    said = stems(answer)
    wording = len(facts.stems & said) / len(facts.stems)
    found = [2 * len(name & said) > len(name) for name in facts.names]
    found += [number in said for number in facts.numbers]
    if not found:
        return True if wording >= _ENOUGH else False if wording < _TOO_FEW / 2 else None
    share = sum(found) / len(found)
    if share >= _ENOUGH and wording >= _TOO_FEW and facts.numbers <= said:
        return True
    known = facts.stems | stems(question)
    rival_number = facts.numbers - said and numbers(answer) - known
    rival_name = not all(found) and any(stems(name).isdisjoint(known) for name in names(answer))
    if share < _ENOUGH and wording < _ENOUGH and (rival_number or (rival_name and share < _TOO_FEW)):
        return False
    if share < _TOO_FEW and wording < _TOO_FEW:
        # A bare "1987" may be all that was asked of a sentence that says more.
        new = said - stems(question)
        return None if new and new <= facts.stems else False
    return None
