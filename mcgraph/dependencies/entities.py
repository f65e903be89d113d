"""Sub-questions that use what an earlier answer introduced.

A false edge here becomes a false order error, so only three things count: a whole answer, a name in an
answer, and a number of three digits or more.
"""

import re
from collections.abc import Iterator
from typing import NamedTuple

from mcgraph.dependencies.outline import Dependency, Outline
from mcgraph.language.lexicon import MONTHS
from mcgraph.language.tokens import ARTICLES
from mcgraph.language.words import names, stem, words

Phrase = tuple[str, ...]

_LONGEST_PHRASE = 24
_LONG_NUMBER = re.compile(r"\d[\d,.]+\d")
_NAMES_NOTHING = re.compile(r"yes|no|true|false|none|unknown|n a|one|two|three|\d\d?|.?")
# Inside a sentence, "Italian" or "March" recurs by chance as often as by reference.
_COMMONPLACE = re.compile("|".join([r"\w+(?:[ice]an|ish|ese)|french|german|dutch|greek", *MONTHS]))


class _Source(NamedTuple):
    position: int
    words: str
    needs_capital: bool = False


def entity_dependencies(outline: Outline) -> dict[int, list[Dependency]]:
    """For each step that has any, its uses of what was new in an earlier step's answer."""
    introductions = _Introductions(outline.question)
    uses = {}
    for position, step in enumerate(outline.steps, 1):
        asked = tuple(words(step.asks))
        if used := introductions.used_in(step.asks, asked):
            uses[position] = [Dependency(position, on, "entity", used[on]) for on in sorted(used)]
        if step.answer and position < len(outline.steps):
            introductions.add(position, step.answer, asked)
    return uses


class _Introductions:
    """The phrases that answers have brought in so far, each with the first step to do so."""

    def __init__(self, question: str) -> None:
        self._question = _spaced(tuple(words(question)))
        self._sources: dict[Phrase, _Source] = {}
        self._lengths_by_first_word: dict[str, set[int]] = {}

    def add(self, position: int, answer: str, asked: Phrase) -> None:
        given = f"{self._question}|{_spaced(asked)}"
        for phrase, source in _introduced(position, answer):
            if _spaced(phrase) not in given:
                self._sources.setdefault(phrase, source)
                self._lengths_by_first_word.setdefault(phrase[0], set()).add(len(phrase))

    def used_in(self, asks: str, asked: Phrase) -> dict[int, str]:
        """The steps whose phrases a sub-question has, each with one such phrase."""
        used: dict[int, str] = {}
        end = 0
        for start, word in enumerate(asked):
            if start < end or word not in self._lengths_by_first_word:
                continue
            for length in sorted(self._lengths_by_first_word[word], reverse=True):
                source = self._sources.get(asked[start : start + length])
                if source and (not source.needs_capital or source.words in asks):
                    used.setdefault(source.position, source.words)
                    end = start + length
                    break
        return used


def _introduced(position: int, answer: str) -> Iterator[tuple[Phrase, _Source]]:
    whole = _phrase(answer)
    if len(whole) <= _LONGEST_PHRASE and not _NAMES_NOTHING.fullmatch(" ".join(whole)):
        yield whole, _Source(position, answer.strip().rstrip("."))
    for name in (*names(answer), *_LONG_NUMBER.findall(answer)):
        phrase = _phrase(name)
        if 0 < len(phrase) <= _LONGEST_PHRASE and not _COMMONPLACE.fullmatch(" ".join(phrase)):
            yield phrase, _Source(position, name, needs_capital=len(phrase) == 1)


def _phrase(text: str) -> Phrase:
    found = words(text)
    return tuple(found[1:] if len(found) > 1 and found[0] in ARTICLES else found)


def _spaced(phrase: Phrase) -> str:
    return f" {' '.join(phrase)} "
