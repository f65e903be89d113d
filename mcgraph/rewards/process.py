"""The reward of one rollout: hits, order, length and the answer."""

import math
from collections.abc import Mapping

from mcgraph.alignment import Alignment, align
from mcgraph.alignment.evidence import shared_evidence
from mcgraph.alignment.scores import gold_answers
from mcgraph.chain import Chain
from mcgraph.dependencies import prerequisites
from mcgraph.errors import InputError

DEFAULT_WEIGHTS = {"hits": 0.4, "order": 0.15, "length": 0.15, "answer": 0.3}
DEFAULT_TOP_K = 5

_TIE_BREAK = 1e-12


class Reward(float):
    """A number from 0 to 1 that also tells where it came from."""

    parts: dict[str, float]
    """`hits`, `order`, `length` and `answer`, each from 0 to 1, before weighting."""
    steps: list[float]
    """The credit of each rollout step. With `final` they sum to the reward."""
    final: float
    """The credit of the answer."""


def reward(
    rollout: Chain, gold: Chain, *, weights: Mapping[str, float] | None = None, top_k: int = DEFAULT_TOP_K
) -> Reward:
    """How well the rollout follows the gold chain. docs/training.md defines the parts.

    `weights` takes the place of some of `DEFAULT_WEIGHTS`, and they are scaled to sum to 1. A search that
    returns more than `top_k` results earns less for each one more. Raises `InputError` if the rollout's
    evidence can't be compared with the gold's.

    >>> gold = Chain(id="q", answer="Oslo", steps=[{"evidence": ["a"]}, {"evidence": ["b"]}])
    >>> reward(gold, gold), reward(Chain(id="q", answer="Oslo", steps=[]), gold)
    (1.0, 0.15)
    """
    shares = checked_shares(weights if gold_answers(gold) else {**(weights or {}), "answer": 0}, top_k)
    alignment = align(rollout, gold)
    if alignment.hps is None:
        raise InputError(f"question {gold.name} has no reward: {alignment.unknown['hps']}")
    hops, searches = len(gold.hops), len(alignment.searches)
    pairs, in_order = _best_pairs(_worths(alignment, top_k)), _in_order(alignment)
    earned = {
        position: {
            "hits": worth / hops,
            "order": worth / hops * (hop in in_order),
            "length": worth / max(hops, searches),
        }
        for hop, (position, worth) in pairs.items()
    }
    parts = {name: math.fsum(step[name] for step in earned.values()) for name in ("hits", "order", "length")}
    parts["answer"] = (alignment.f1 or 0) * (1 + parts["hits"]) / 2  # a right guess gets half

    result = Reward(round(math.fsum(shares[name] * part for name, part in parts.items()), 12))
    result.parts, result.final = parts, shares["answer"] * parts["answer"]
    result.steps = [
        math.fsum(shares[name] * part for name, part in earned.get(position, {}).items())
        for position in range(1, len(rollout.steps or ()) + 1)
    ]
    return result


def checked_shares(weights: Mapping[str, float] | None, top_k: int) -> dict[str, float]:
    given = DEFAULT_WEIGHTS | dict(weights or {})
    if unknown := given.keys() - DEFAULT_WEIGHTS.keys():
        raise InputError(f"there is no weight {min(unknown)!r}: they are {', '.join(DEFAULT_WEIGHTS)}")
    if not all(0 <= weight < math.inf for weight in given.values()) or not any(given.values()):
        raise InputError(f"weights must be at least 0, and not all 0: {given}")
    if top_k < 1:
        raise InputError(f"top_k must be at least 1, not {top_k}")
    return {name: weight / math.fsum(given.values()) for name, weight in given.items()}


def _worths(alignment: Alignment, top_k: int) -> dict[tuple[int, int], float]:
    """By gold hop and rollout step: 1 for a hit at rank 1, and less further down or in a long list."""
    steps, worths = alignment.rollout.steps or [], dict[tuple[int, int], float]()
    key = alignment.evidence_key or "id"
    for position, rank, hop, _ in shared_evidence(alignment.rollout, alignment.gold, key):
        results = len(steps[position - 1].evidence or ())
        worths.setdefault((hop, position), min(1, top_k / results) / math.log2(1 + rank))
    return worths


def _best_pairs(worths: dict[tuple[int, int], float]) -> dict[int, tuple[int, float]]:
    """For each hop its step and worth, one to one. Of equals, earlier hops get earlier steps."""
    from scipy.optimize import linear_sum_assignment

    if not worths:
        return {}
    hops, positions = (sorted(set(side)) for side in zip(*worths, strict=True))
    matrix = [
        [
            worths[hop, at] - _TIE_BREAK * at * (len(hops) - row) if (hop, at) in worths else 0
            for at in positions
        ]
        for row, hop in enumerate(hops)
    ]
    rows, columns = linear_sum_assignment(matrix, maximize=True)
    chosen = ((hops[row], positions[column]) for row, column in zip(rows, columns, strict=True))
    return {hop: (at, worths[hop, at]) for hop, at in chosen if (hop, at) in worths}


def _in_order(alignment: Alignment) -> set[int]:
    """The hops that were retrieved after all that they depend on."""
    needs, retrievers = prerequisites(alignment.gold), alignment.retrievers or {}
    reached: dict[int, float] = {}
    for hop, positions in sorted(retrievers.items()):
        ready = max((reached[earlier] for earlier in needs[hop] if earlier in reached), default=0)
        reached[hop] = min((at for at in positions if at > ready), default=math.inf)
    return {hop for hop, at in reached.items() if at < math.inf}
