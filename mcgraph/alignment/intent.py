"""Which gold steps a search was meant for, by what it asks."""

import re
from collections import Counter
from collections.abc import Collection
from functools import lru_cache
from math import sqrt

from mcgraph.alignment.asking import gold_asks
from mcgraph.alignment.lazy import lazy
from mcgraph.alignment.similarity import cosines
from mcgraph.chain import Chain
from mcgraph.language.lexicon import FRAMING_WORDS, RELATION_WORDS
from mcgraph.language.words import name_stems, stem, stems

_ALIKE = 0.28  # the likeness from which a search counts as an attempt
_FAINTLY_ALIKE = 0.15  # enough for a step that is still open, if something else points to it too
_THE_SAME = 0.9  # a search this like one step asks for no other
_NEARLY_AS_ALIKE = 0.85  # a compound search attempts each step within this share of its best likeness
_LIKE_THE_QUESTION = 0.45
_FRAMING_WEIGHT = 0.2
_UNRELATED_COSINE = 0.35
_ROOT_LENGTH = 5  # letters that "director" shares with "directed", and "visitors" with "visited"

_QUALIFIER = re.compile(r" \([^()]*\)$")
_RELATION_OF = {stem(word): group.split()[0] for group in RELATION_WORDS for word in group.split()}


def _root(word_stem: str) -> str:
    return _RELATION_OF.get(word_stem) or (word_stem if word_stem[0].isdigit() else word_stem[:_ROOT_LENGTH])


_FRAMING = stems(FRAMING_WORDS)


@lru_cache(maxsize=1 << 14)
def _terms(text: str) -> dict[str, float]:
    return {_root(found): _FRAMING_WEIGHT if found in _FRAMING else 1.0 for found in sorted(stems(text))}


class Intents:
    """How alike each of a rollout's searches is to each gold step, from 0 to 1."""

    def __init__(self, rollout: Chain, gold: Chain, model: str | None) -> None:
        self._steps = rollout.steps or []
        self._gold = gold
        self._gold_steps = gold.steps or []
        self._model = model
        self._rows: dict[int, dict[int, float]] = {}

    @lazy
    def _asks(self) -> dict[int, str]:
        return {position: asks for position, asks in gold_asks(self._gold).items() if asks}

    @lazy
    def _rarity(self) -> dict[str, float]:
        """A word that every step has tells them apart least."""
        counts = Counter(term for asks in self._asks.values() for term in _terms(asks))
        return {term: 1 / sqrt(count) for term, count in counts.items() if count > 1}

    def likeness(self, position: int) -> dict[int, float]:
        """For each gold step, how alike the search at `position` is."""
        if position not in self._rows:
            self._rows[position] = self._row(position)
        return self._rows[position]

    def aims(self, position: int, still_open: Collection[int]) -> list[int]:
        """The gold steps that a search attempts. Of two readings, it gets the one that isn't a repeat."""
        row = self.likeness(position)
        best = max(row.values(), default=0.0)
        least = best if best >= _THE_SAME else max(_ALIKE, _NEARLY_AS_ALIKE * best)
        aims = [gold for gold, alike in row.items() if alike >= least or (alike and gold not in self._asks)]
        if best >= _THE_SAME or any(gold in still_open for gold in aims):
            return aims
        leads = [gold for gold in still_open if self._leads_to(position, gold, aims)]
        return [*aims, max(leads, key=row.__getitem__)] if leads else aims

    def asks_for(self, position: int, gold: int) -> bool:
        """Whether the step asks just what the gold step does, so that their answers can be compared."""
        step, asks = self._steps[position - 1], self._asks.get(gold)
        if not step.asks or not asks or step.asks == self._gold_steps[gold - 1].asks:
            return True
        row = self.likeness(position)
        if row[gold] < max(_ALIKE, *row.values()):
            return False
        if row[gold] < _THE_SAME and self._like_the_question(position) > row[gold]:
            return False
        relation = {_root(found) for found in stems(asks) - name_stems(asks) - _FRAMING}
        return not relation or not relation.isdisjoint(_terms(step.asks))

    def _wordings(self, position: int) -> set[str]:
        step = self._steps[position - 1]
        return {wording for wording in (step.subquestion, step.query) if wording}

    def _row(self, position: int) -> dict[int, float]:
        wordings = self._wordings(position)
        row = {}
        for gold, step in enumerate(self._gold_steps, 1):
            if asks := self._asks.get(gold):
                row[gold] = max([self._alike(wording, asks) for wording in wordings], default=0.0)
            else:
                titles = (stems(_QUALIFIER.sub("", item.title or "")) for item in step.evidence or ())
                named = any(title and title <= stems(wording) for title in titles for wording in wordings)
                row[gold] = _ALIKE if named else 0.0
        if self._model and wordings:
            table = cosines(list(self._asks.values()), list(wordings), self._model)
            for gold, found in zip(self._asks, table, strict=True):
                row[gold] = max(row[gold], (max(found) - _UNRELATED_COSINE) / (1 - _UNRELATED_COSINE))
        if not wordings and "image" in self._steps[position - 1].modalities:  # a search by the input image
            pictures = (gold for gold, step in enumerate(self._gold_steps, 1) if "image" in step.modalities)
            row |= dict.fromkeys(pictures, _ALIKE)
        return row

    def _alike(self, one: str, other: str) -> float:
        if one == other:
            return 1.0
        first, second, rarity = _terms(one), _terms(other), self._rarity
        shared = [term for term in first if term in second]
        if not shared:
            return 0.0
        sizes = [sum([w * rarity.get(term, 1.0) for term, w in terms.items()]) for terms in (first, second)]
        overlap = sum([min(first[term], second[term]) * rarity.get(term, 1.0) for term in shared])
        return round(overlap / sqrt(sizes[0] * sizes[1]), 6)

    def _like_the_question(self, position: int) -> float:
        question = self._gold.question or ""
        return max((self._alike(wording, question) for wording in self._wordings(position)), default=0.0)

    def _leads_to(self, position: int, gold: int, aims: list[int]) -> bool:
        """Whether a faint likeness to an open step is backed up by something else."""
        alike = self.likeness(position)[gold]
        if not alike or gold not in self._asks:
            return False
        if not aims and self._like_the_question(position) >= _LIKE_THE_QUESTION:
            return True
        if alike < _FAINTLY_ALIKE:
            return False
        asked = {term for text in self._wordings(position) for term, w in _terms(text).items() if w == 1}
        telling = asked.intersection(_terms(self._asks[gold]))
        if aims:
            return bool(telling.difference(*(_terms(self._asks.get(aim, "")) for aim in aims)))
        return len(telling) > 1
