"""Which step of a chain needs which."""

from typing import Literal, NamedTuple

from mcgraph.chain import Chain


class Dependency(NamedTuple):
    step: int
    on: int
    basis: Literal["explicit", "entity", "sequence"]
    words: str | None = None
    """The words that show it."""


def dependencies(chain: Chain) -> list[Dependency]:
    """The chain's direct dependencies, at most one for a pair of steps."""
    return [
        Dependency(position, earlier, "explicit")
        for position, step in enumerate(chain.steps or (), 1)
        for earlier in dict.fromkeys(step.depends_on or ())
    ]


def prerequisites(chain: Chain, *, strict: bool = False) -> dict[int, set[int]]:
    """For each step, all that it depends on, directly or not. `sequence` edges count only if `strict`."""
    needs: dict[int, set[int]] = {position: set() for position in range(1, len(chain.steps or ()) + 1)}
    for edge in sorted(dependencies(chain), key=lambda edge: edge.step):
        if strict or edge.basis != "sequence":
            needs[edge.step] |= {edge.on, *needs[edge.on]}
    return needs
