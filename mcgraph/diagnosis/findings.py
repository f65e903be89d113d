"""The eight error types, and the findings that name their steps."""

from collections.abc import Sequence
from typing import Literal, NamedTuple, get_args

from mcgraph.errors import name_some

ErrorType = Literal[
    "retrieval_failure",
    "modality_mismatch",
    "step_omission",
    "spurious_step",
    "order_dependency",
    "evidence_misinterpretation",
    "hallucination",
    "integration_failure",
]
ERROR_TYPES: tuple[ErrorType, ...] = get_args(ErrorType)

_LONGEST_QUOTE = 70


class Finding(NamedTuple):
    type: ErrorType | Literal["shortcut"]
    gold: int | None
    """The gold step that it concerns, if any."""
    rollout: list[int]
    message: str
    consequence_of: int | None = None
    """The gold step upstream whose failure explains this one."""

    def __str__(self) -> str:
        return self.message


class Notes:
    """What the rules have found, and what they couldn't tell."""

    def __init__(self) -> None:
        self.findings: list[Finding] = []
        self.doubts: dict[str, str] = {}
        self.unexplained: dict[int, str] = {}
        """The hops that went wrong in a way that no error type is sure to name, and what is known."""

    def find(
        self, type: ErrorType | Literal["shortcut"], gold: int | None, rollout: Sequence[int], message: str
    ) -> None:
        self.findings.append(Finding(type, gold, list(rollout), message[0].upper() + message[1:]))

    def doubt(self, reason: str, *types: ErrorType) -> None:
        for type in types:
            self.doubts.setdefault(type, reason)


def cut(text: str, width: int) -> str:
    """The text on one line of at most `width` characters, ending on a whole word if one is near.

    >>> cut("Who built\\nthe old bridge?", 20), cut("北京市海淀区", 4)
    ('Who built the old…', '北京市…')
    """
    line = " ".join(text.split(maxsplit=width)[:width])
    if len(line) <= width:
        return line
    whole_words = line[:width].rpartition(" ")[0]
    return f"{whole_words if 2 * len(whole_words) > width else line[: width - 1]}…"


def quote(text: str) -> str:
    """Users' words inside a message."""
    return f"“{cut(text, _LONGEST_QUOTE)}”"


def numbered(noun: str, positions: Sequence[int]) -> str:
    """
    >>> numbered("step", [2]), numbered("hop", [1, 2, 4])
    ('step 2', 'hops 1, 2 and 4')
    """
    if len(positions) == 1:
        return f"{noun} {positions[0]}"
    if len(positions) > 6:
        return f"{noun}s {name_some(positions)}"
    return f"{noun}s {', '.join(map(str, positions[:-1]))} and {positions[-1]}"
