"""What an alignment has established. The rules of diagnosis read nothing else."""

from collections.abc import Callable
from dataclasses import dataclass

from mcgraph.chain import Chain, Step


@dataclass(slots=True)
class Case:
    """Keys are gold positions and lists hold rollout positions in order, unless a field says otherwise."""

    rollout: Chain
    gold: Chain
    evidence_key: str | None
    hops: list[int]
    hits: dict[int, list[int]] | None
    """The steps that retrieved each hop's evidence or, where support stands in, bore out its answer."""
    supporters: dict[int, list[int]] | None
    recovered: dict[int, bool | None]
    attempts: dict[int, list[int]]
    """The searches that ask for each gold step."""
    possible_attempts: dict[int, list[int]]
    """The searches that may have been needed for each hop, where the log or the gold tells too little."""
    served: dict[int, int]
    """For each paired rollout step, its gold step."""
    extra: list[int]
    """The searches that serve no gold step."""
    repeats: dict[int, int]
    """For an extra search, the gold step that it went after again."""
    asks_for: Callable[[int, int], bool]
    """Whether a rollout step asks just what a gold step does."""

    def step(self, position: int) -> Step:
        return (self.rollout.steps or [])[position - 1]

    def gold_step(self, position: int) -> Step:
        return (self.gold.steps or [])[position - 1]

    def finders(self, hop: int) -> list[int]:
        """The steps that hit a hop or, failing that, bear out its answer."""
        return (self.hits or {}).get(hop) or (self.supporters or {}).get(hop, [])

    def hop_of(self, position: int) -> int | None:
        """The gold step that a rollout step is paired with or, failing that, first attempts."""
        attempted = (gold for gold, positions in self.attempts.items() if position in positions)
        return self.served.get(position) or min(attempted, default=None)
