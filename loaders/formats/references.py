"""Dependencies as data sets state them: `#2` in a sub-question, or other steps' ids."""

import re
from collections.abc import Sequence

from mcgraph.errors import InputError
from mcgraph.fields import Fields

DEPENDS_ON = ("depends_on", "dependencies", "parents")
_REFERENCE = re.compile(r"#(\d{1,4})\b")


def referenced_steps(subquestion: str | None, position: int) -> list[int]:
    """The earlier steps that `#n` names. Any other number is part of the wording, as in "a #9 hit"."""
    return sorted({n for n in map(int, _REFERENCE.findall(subquestion or "")) if 1 <= n < position})


def positions_of(steps: Sequence[Fields]) -> list[list[int] | None]:
    """For steps that name each other by `id`, the positions that each depends on."""
    earlier: dict[str | None, int] = {}
    dependencies = []
    for position, step in enumerate(steps, 1):
        names = step.texts(*DEPENDS_ON)
        if unknown := [name for name in names if name not in earlier]:
            raise InputError(f"{step.path(*DEPENDS_ON)}: {unknown[0]} is not the id of an earlier step")
        dependencies.append(sorted({earlier[name] for name in names}) if step.has(*DEPENDS_ON) else None)
        earlier[step.id("id")] = position
    return dependencies
