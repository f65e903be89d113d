"""Sub-questions that use what an earlier answer introduced.

A false edge here becomes a false order error, so only three things count: a whole answer, a name in an
answer, and a number of three digits or more.
"""

import re
from collections.abc import Iterator
from itertools import pairwise
from typing import Literal, NamedTuple

from mcgraph.dependencies.outline import Dependency, Outline
from mcgraph.language.lexicon import FUNCTION_WORDS, MONTHS
from mcgraph.language.tokens import ARTICLES
from mcgraph.language.words import names, words

Phrase = tuple[str, ...]

_LONGEST_PHRASE = 24
_LONG_NUMBER = re.compile(r"\d[\d,.]+\d")
_NAMES_NOTHING = re.compile(r"yes|no|true|false|none|unknown|n a|one|two|three|\d\d?|.?")
# Inside a sentence, "Italian" or "March" recurs by chance as often as by reference.
_COMMONPLACE = re.compile("|".join([r"\w+(?:[ice]an|ish|ese)|french|german|dutch|greek", *MONTHS]))


class _Source(NamedTuple):
    position: int
    words: str
    kind: Literal["phrase", "one-word name", "last name"] = "phrase"

    def is_meant_in(self, asks: str) -> bool:
        """One word of a sentence must recur as a whole name, and "York" is not meant by "New York"."""
        if self.kind != "phrase":
            return self.words in names(asks)
        before, _, _ = asks.partition(f" {self.words}")
        *start, last = before.rsplit(" ", 1)
        return before == asks or not (start and last.istitle() and last.isalpha() and last != "The")


def entity_dependencies(outline: Outline) -> dict[int, list[Dependency]]:
    """For each step that has any, its uses of what was new in an earlier step's answer."""
    if not any(step.answer for step in outline.steps[:-1]):
        return {}
    asked = [tuple(words(step.asks)) for step in outline.steps]
    last_asked = {word: position for position, phrase in enumerate(asked, 1) for word in phrase}
    introductions = _Introductions(tuple(words(outline.question)), last_asked)
    uses = {}
    for position, (step, phrase) in enumerate(zip(outline.steps, asked, strict=True), 1):
        if used := introductions.used_in(step.asks, phrase):
            uses[position] = [Dependency(position, on, "entity", used[on]) for on in sorted(used)]
        if position < len(asked):
            introductions.give(phrase)
            introductions.add(position, step.answer)
    return uses


class _Introductions:
    """The phrases that answers have brought in so far, each with the first step to do so."""

    def __init__(self, question: Phrase, last_asked: dict[str, int]) -> None:
        self._last_asked = last_asked
        self._given_words: set[str] = set()
        self._given_pairs: set[tuple[str, str]] = set()
        self._sources: dict[Phrase, _Source] = {}
        self._lengths_by_first_word: dict[str, set[int]] = {}
        self.give(question)

    def give(self, asked: Phrase) -> None:
        """What a question has said, no later answer can introduce."""
        self._given_words.update(asked)
        self._given_pairs.update(pairwise(asked))

    def add(self, position: int, answer: str) -> None:
        whole = _phrase(answer)
        if not _NAMES_NOTHING.fullmatch(" ".join(whole)):
            self._introduce(whole, _Source(position, answer.strip().rstrip(".")))
        # Finding names is the slow part, and few answers have a new word that a later step asks about.
        new_words = set(whole) - self._given_words - FUNCTION_WORDS
        if wanted := {word for word in new_words if self._last_asked.get(word, 0) > position}:
            for phrase, source in _parts(position, answer):
                if not wanted.isdisjoint(phrase) and not _COMMONPLACE.fullmatch(" ".join(phrase)):
                    self._introduce(phrase, source)

    def _introduce(self, phrase: Phrase, source: _Source) -> None:
        if len(phrase) > _LONGEST_PHRASE or self._is_given(phrase):
            return
        earlier = self._sources.get(phrase)
        if not earlier or earlier.kind == "last name":  # "Smith" is the latest Smith
            self._sources[phrase] = source
            self._lengths_by_first_word.setdefault(phrase[0], set()).add(len(phrase))

    def _is_given(self, phrase: Phrase) -> bool:
        return phrase[0] in self._given_words and self._given_pairs.issuperset(pairwise(phrase))

    def used_in(self, asks: str, asked: Phrase) -> dict[int, str]:
        """The steps whose phrases a sub-question has, each with one such phrase. The longest match wins."""
        used: dict[int, str] = {}
        end = 0
        for start, word in enumerate(asked):
            if word not in self._lengths_by_first_word or start < end:
                continue
            for length in sorted(self._lengths_by_first_word[word], reverse=True):
                source = self._sources.get(asked[start : start + length])
                if source and (source.position in used or source.is_meant_in(asks)):
                    used.setdefault(source.position, source.words)
                    end = start + length
                    break
        return used


def _parts(position: int, answer: str) -> Iterator[tuple[Phrase, _Source]]:
    for number in _LONG_NUMBER.findall(answer):
        yield _phrase(number), _Source(position, number)
    for name in names(answer):
        phrase = _phrase(name)
        yield phrase, _Source(position, name, "one-word name" if len(phrase) == 1 else "phrase")
        if len(phrase) > 1:
            yield phrase[-1:], _Source(position, name.split()[-1], "last name")


def _phrase(text: str) -> Phrase:
    found = words(text)
    return tuple(found[1:] if len(found) > 1 and found[0] in ARTICLES else found)
