"""How a card looks in every picture: its lines of text and its colours."""

import re
from typing import Literal, NamedTuple

from rich.console import Console
from rich.text import Text

from mcgraph.drawing.diagram import Card, Link, Status

Role = Literal["alarm", "heading", "text", "detail", "note"]


class Line(NamedTuple):
    role: Role
    text: str


class Colours(NamedTuple):
    fill: str
    border: str
    note: str


# All text is on opaque cards, and borders and arrows are mid-tones, so any page colour will do.
INK, FAINT_INK, ARROW = "#1f2328", "#515a63", "#7d8590"
COLOURS: dict[Status, Colours] = {
    "plain": Colours("#f6f8fa", ARROW, INK),
    "hit": Colours("#e8f6ec", "#2a9150", "#14622f"),
    "missed": Colours("#fdeceb", "#dc4a43", "#a31d18"),
    "extra": Colours("#fdf4dc", "#b07d0c", "#754f00"),
}
ALARM = COLOURS["missed"]

# What XML forbids, and what would turn the text around.
_UNSHOWABLE = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff\ufffe\uffff]")
_MOST_LINES = 8
_CONSOLE = Console()


def showable(text: str) -> str:
    r"""The text on one line, with control characters spelt out.

    >>> print(showable("a\n\x1b[0m"))
    a \x1b[0m
    """
    return _UNSHOWABLE.sub(lambda control: ascii(control[0])[1:-1], " ".join(text.split()))


def lines(card: Card, width: int = 36) -> list[Line]:
    """The card's text, wrapped to `width` Latin letters. A long part is cut."""
    parts: list[tuple[Role, str | None]] = [
        ("alarm", "▶ FIRST FAILURE" if card.first_failure else None),
        ("heading", card.heading),
        ("text", card.text),
        ("detail", card.evidence and f"Evidence: {card.evidence}"),
        ("detail", card.answer and f"→ {card.answer}"),
        *(("note", note) for note in card.notes),
        *(("alarm", fault) for fault in card.faults),
    ]
    return [Line(role, line) for role, text in parts if text for line in _wrapped(text, width)]


def border(card: Card) -> tuple[str, float]:
    """The colour and the width of the card's outline."""
    return (ALARM.border, 3.5) if card.first_failure else (COLOURS[card.status].border, 1.2)


def match_colour(match: Link) -> str:
    return ARROW if match.tentative else COLOURS["hit"].border


def _wrapped(text: str, width: int) -> list[str]:
    enough = showable(text)[: 2 * width * _MOST_LINES]
    wrapped = [line.plain.rstrip() for line in Text(enough).wrap(_CONSOLE, width)]
    if len(wrapped) > _MOST_LINES:
        wrapped[_MOST_LINES - 1] += "…"
    return wrapped[:_MOST_LINES]
