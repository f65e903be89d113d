"""Finding each rollout's gold chain: by id, else by the question's text."""

from collections.abc import Iterable
from typing import NamedTuple

from mcgraph.chain import Chain
from mcgraph.errors import InputError
from mcgraph.language.tokens import question_key


class Joined(NamedTuple):
    pairs: list[tuple[Chain, Chain]]
    """(rollout, gold), in the rollouts' order."""
    unmatched: list[Chain]


class GoldIndex:
    def __init__(self, gold: Iterable[Chain]) -> None:
        self._by_id: dict[str, Chain] = {}
        self._by_question: dict[str, list[Chain]] = {}
        for chain in gold:
            if chain.id:
                self._by_id[chain.id] = chain
            if chain.question:
                self._by_question.setdefault(question_key(chain.question), []).append(chain)

    def find(self, rollout: Chain) -> Chain | None:
        """The rollout's gold chain, or `None` if there is none or the question alone can't tell which."""
        by_id = self._by_id.get(rollout.id or "")
        if not rollout.question or (by_id and by_id.question == rollout.question):
            return by_id
        asked = self._by_question.get(question_key(rollout.question), [])
        # An id that is only a row number can name another question, so the question's own text wins.
        if by_id and (len(asked) != 1 or not by_id.question):
            return by_id
        if len(asked) > 1:
            asked = [chain for chain in asked if chain.images == rollout.images]
        return asked[0] if len(asked) == 1 else None


def join(rollouts: Iterable[Chain], gold: Iterable[Chain]) -> Joined:
    """Pair rollouts with gold. A run holds one rollout for a question, so two that differ are an error."""
    index = GoldIndex(gold)
    pairs: dict[str, tuple[Chain, Chain]] = {}
    unmatched = []
    for rollout in rollouts:
        match = index.find(rollout)
        if match is None:
            unmatched.append(rollout)
            continue
        earlier, _ = pairs.setdefault(match.name, (rollout, match))
        if earlier is not rollout and earlier.to_json() != rollout.to_json():
            raise InputError(
                f"two different rollouts answer question {match.name}; load each attempt as a run of its own"
            )
    return Joined(list(pairs.values()), unmatched)
