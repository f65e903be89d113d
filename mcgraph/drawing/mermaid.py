"""A Mermaid flowchart, which GitHub and most wikis draw from a code fence."""

import re

from mcgraph.drawing.cards import COLOURS, INK, border, lines, match_colour
from mcgraph.drawing.diagram import Card, Diagram

# Inside quotes Mermaid still reads HTML, Markdown, maths, icons, directives and `direction TB`.
_SYNTAX = re.compile(r"[\"#$%&*:;<>@\[\\\]_`{|}~]|(?<=direction) |(?<=www)\.", re.IGNORECASE)
# Mermaid 11 finds `$$`, `fa:fa-` and `\n` even in entity codes, so an invisible joiner splits them.
_INSIDE_A_CODE = re.compile(r"(?<=\$)(?=\$)|(?<=:)(?=fa-)|(?<=\\)(?=n)")
_NO_SECOND_WRAPPING = '%%{init: {"flowchart": {"wrappingWidth": 400}}}%%'


def to_mermaid(diagram: Diagram) -> str:
    # No subgraphs: with links between them, Mermaid would put the rollout below the gold.
    statements = [_NO_SECOND_WRAPPING, *map(_node, diagram.cards)]
    statements += (f"{a.source} {'-.->' if a.tentative else '-->'} {a.target}" for a in diagram.arrows)
    statements += (f"{m.source} {'-.-' if m.tentative else '==='} {m.target}" for m in diagram.matches)
    statements += map(_style, diagram.cards)
    numbered = enumerate(diagram.matches, len(diagram.arrows))
    statements += (f"linkStyle {number} stroke:{match_colour(match)}" for number, match in numbered)
    return "flowchart TB\n" + "".join(f"  {statement}\n" for statement in statements)


def _node(card: Card) -> str:
    texts = (_INSIDE_A_CODE.sub("\N{WORD JOINER}", line.text) for line in lines(card))
    escaped = (_SYNTAX.sub(lambda sign: f"#{ord(sign[0])};", text) for text in texts)
    return f'{card.id}("{"<br>".join(escaped)}")'


def _style(card: Card) -> str:
    colour, width = border(card)
    outline = f"stroke:{colour},stroke-width:{width}px"
    return f"style {card.id} fill:{COLOURS[card.status].fill},color:{INK},{outline}"
