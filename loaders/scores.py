"""Which scores a file can support, whatever it is later joined with."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from mcgraph.chain import Chain, Evidence


class Coverage(NamedTuple):
    scores: tuple[str, ...]
    chains: int
    """How many chains have what these scores need."""
    lack: str
    """What the others lack."""


def score_coverage(chains: Sequence[Chain], as_rollouts: bool) -> list[Coverage]:
    def count(has: Callable[[Chain], object]) -> int:
        return sum(bool(has(chain)) for chain in chains if not chain.failure)

    stepped = count(lambda chain: chain.steps is not None)
    if as_rollouts:
        answered = count(lambda chain: chain.answer is not None or chain.unfinished)
        with_evidence = count(_logs_results)
        supported = count(_logs_text) if any(item.text for chain in chains for item in _items(chain)) else 0
    else:
        answered = count(lambda chain: chain.answer or chain.aliases)
        with_evidence = count(_items)
        supported = count(lambda chain: any(step.answer for step in chain.steps or ()))
    lacks_support = "no passage text" if as_rollouts else "no step answers"
    return [
        Coverage(("f1", "em"), answered, "no answer"),
        Coverage(("rd", "delta_step"), stepped, "no steps"),
        Coverage(("hps", "recall"), with_evidence, "no evidence" if stepped else "no steps"),
        Coverage(("support",), supported, lacks_support if stepped else "no steps"),
    ]


def evidence_keys(chains: Sequence[Chain]) -> list[str]:
    """The keys by which at least half of the evidence can be compared."""
    items = [item for chain in chains for item in _items(chain)]
    having = {key: sum(bool(getattr(item, key)) for item in items) for key in ("id", "title", "text")}
    return [key for key, count in having.items() if count and 2 * count >= len(items)]


def _items(chain: Chain) -> list[Evidence]:
    return [item for step in chain.steps or () for item in step.evidence or ()]


def _logs_results(chain: Chain) -> bool:
    return chain.steps == [] or any(step.evidence is not None for step in chain.steps or ())


def _logs_text(chain: Chain) -> bool:
    items = _items(chain)
    return any(item.text or item.title for item in items) if items else _logs_results(chain)
