"""SVG with no script, style sheet or id, so that any number can share a page."""

from collections.abc import Iterator
from itertools import accumulate
from typing import NamedTuple
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from mcgraph.drawing.cards import (
    ALARM,
    ARROW,
    COLOURS,
    FAINT_INK,
    INK,
    Line,
    border,
    lines,
    match_colour,
    showable,
)
from mcgraph.drawing.diagram import Card, Diagram, Link
from mcgraph.drawing.grid import lanes, level_rows

_CARD_WIDTH, _LANE_GAP, _CHANNEL, _ROW_GAP, _MARGIN = 260, 20, 70, 30, 6
_PADDING, _LINE_HEIGHT, _FONT_SIZE = 9, 16, 12
_LETTER_WIDTH = 6.3  # generous, since the viewer chooses the font


class _Box(NamedTuple):
    x: int
    y: int
    width: int
    lines: list[Line]

    @property
    def height(self) -> int:
        return _height(self.lines)

    @property
    def middle(self) -> int:
        return self.x + self.width // 2


def to_svg(diagram: Diagram) -> str:
    boxes = _lay_out(diagram)
    width = boxes[diagram.question.id].width + 2 * _MARGIN
    height = max(box.y + box.height for box in boxes.values()) + _MARGIN
    svg = Element("svg", xmlns="http://www.w3.org/2000/svg", viewBox=f"0 0 {width} {height}")
    _set(svg, width=width, height=height, font_family="Helvetica, Arial, sans-serif", font_size=_FONT_SIZE)
    SubElement(svg, "title").text = showable(diagram.question.text or diagram.question.heading)
    for arrow in diagram.arrows:
        _draw_arrow(svg, arrow, boxes[arrow.source], boxes[arrow.target])
    for match in diagram.matches:
        _draw_match(svg, match, boxes[match.source], boxes[match.target])
    for card in diagram.cards:
        _draw_card(svg, card, boxes[card.id])
    indent(svg)
    return tostring(svg, encoding="unicode") + "\n"


def _lay_out(diagram: Diagram) -> dict[str, _Box]:
    rows = level_rows(diagram)
    row_of = {id: index for index, row in enumerate(rows) for id in row}
    spans = {id: (x, width) for id, x, width in _spans(diagram, row_of)}
    text = {c.id: lines(c, int((spans[c.id][1] - 2 * _PADDING) / _LETTER_WIDTH)) for c in diagram.cards}
    heights = (max(_height(text[id]) for id in row) + _ROW_GAP for row in rows)
    tops = list(accumulate(heights, initial=_MARGIN))
    return {id: _Box(x, tops[row_of[id]], width, text[id]) for id, (x, width) in spans.items()}


def _spans(diagram: Diagram, row_of: dict[str, int]) -> Iterator[tuple[str, int, int]]:
    """Each card's left edge and width. An answer spans its side, and the question spans all."""
    left = _MARGIN
    for side in diagram.sides:
        lane_of = lanes(side, row_of)
        for id, lane in lane_of.items():
            yield id, left + lane * (_CARD_WIDTH + _LANE_GAP), _CARD_WIDTH
        width = _CARD_WIDTH + max(lane_of.values(), default=0) * (_CARD_WIDTH + _LANE_GAP)
        yield side.answer.id, left, width
        left += width + _CHANNEL
    yield diagram.question.id, _MARGIN, left - _CHANNEL - _MARGIN


def _height(text: list[Line]) -> int:
    return len(text) * _LINE_HEIGHT + 2 * _PADDING


def _draw_arrow(svg: Element, arrow: Link, source: _Box, target: _Box) -> None:
    """Straight down the source's lane, then across in the gap above the target."""
    start, end = source.middle, target.middle
    if source.width != target.width:  # a card that spans several lanes is met straight on
        start = end = min(source, target, key=lambda box: box.width).middle
    tip, turn = target.y - 2, 8 if end > start else -8
    onward = f"V{tip - 8}" if start == end else f"V{tip - 24} q0 8 {turn} 8 H{end - turn} q{turn} 0 {turn} 8"
    path = f"M{start} {source.y + source.height} {onward}"
    _draw_line(svg, arrow, path, ARROW, 1.5)
    _set(SubElement(svg, "path"), d=f"M{end} {tip} l-4.5 -8 h9 z", fill=ARROW)


def _draw_match(svg: Element, match: Link, gold: _Box, rollout: _Box) -> None:
    """Level as far as the channel between the sides, where it bends."""
    start, end = (box.y + _PADDING + _LINE_HEIGHT for box in (gold, rollout))
    middle = rollout.x - _CHANNEL // 2
    bend = f"C{middle} {start} {middle} {end} {rollout.x} {end}"
    path = f"M{gold.x + gold.width} {start} H{rollout.x - _CHANNEL} {bend}"
    _draw_line(svg, match, path, match_colour(match), 3)


def _draw_line(svg: Element, link: Link, path: str, colour: str, width: float) -> None:
    dashes = "5 4" if link.tentative else "none"
    _set(
        SubElement(svg, "path"),
        d=path,
        fill="none",
        stroke=colour,
        stroke_width=width,
        stroke_dasharray=dashes,
    )


def _draw_card(svg: Element, card: Card, box: _Box) -> None:
    colours, (outline, thickness) = COLOURS[card.status], border(card)
    place = {"x": box.x, "y": box.y, "width": box.width, "height": box.height}
    group = SubElement(svg, "g")
    in_full = filter(None, (card.heading, card.text, card.evidence, card.answer, *map(str, card.findings)))
    SubElement(group, "title").text = "\n".join(map(showable, in_full))
    _set(SubElement(group, "rect"), **place, rx=7, fill=colours.fill, stroke=outline, stroke_width=thickness)
    clipped = _set(SubElement(group, "svg"), **place)
    inks = {"alarm": ALARM.note, "heading": FAINT_INK, "text": INK, "detail": FAINT_INK, "note": colours.note}
    for index, (role, words) in enumerate(box.lines):
        baseline = _PADDING + _FONT_SIZE + index * _LINE_HEIGHT
        weight = "normal" if role in ("text", "detail") else "bold"
        text = _set(SubElement(clipped, "text"), x=_PADDING, y=baseline, fill=inks[role], font_weight=weight)
        text.text = words


def _set(element: Element, **attributes: object) -> Element:
    element.attrib |= {name.replace("_", "-"): str(value) for name, value in attributes.items()}
    return element
