"""Which step of a chain needs which."""

from mcgraph.chain import Chain
from mcgraph.dependencies.branches import branching
from mcgraph.dependencies.outline import Dependency, outline_of

__all__ = ["Dependency", "dependencies", "prerequisites"]


def dependencies(chain: Chain) -> list[Dependency]:
    """The chain's direct dependencies, in order, at most one for a pair of steps.

    A step's `depends_on` is final. The other steps' dependencies are inferred from their words.

    >>> steps = [{"subquestion": "Who wrote Emma?", "answer": "Jane Austen"}, {"query": "jane austen born"}]
    >>> dependencies(Chain(question="Where was the author of Emma born?", steps=steps))
    [Dependency(step=2, on=1, basis='entity', words='Jane Austen')]
    """
    return list(branching(outline_of(chain), chain.topology).edges)


def prerequisites(chain: Chain, *, strict: bool = False) -> dict[int, set[int]]:
    """For each step, all that it depends on, directly or not. `sequence` edges count only if `strict`."""
    needs: dict[int, set[int]] = {position: set() for position in range(1, len(chain.steps or ()) + 1)}
    # Latest prerequisite first, since it often brings all the others with it.
    for step, on, basis, _ in sorted(dependencies(chain), key=lambda edge: (edge.step, -edge.on)):
        if (strict or basis != "sequence") and on not in needs[step]:
            needs[step].update(needs[on], (on,))
    return needs
