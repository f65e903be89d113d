"""Graphviz's DOT."""

from mcgraph.drawing.cards import ARROW, COLOURS, INK, border, lines, match_colour
from mcgraph.drawing.diagram import Card, Diagram, Link
from mcgraph.drawing.grid import level_rows

# Graphviz reads entities and backslash codes even in a quoted label.
_ESCAPES = str.maketrans({"\\": "\\\\", '"': '\\"', "&": "&amp;"})


def to_dot(diagram: Diagram) -> str:
    statements = [
        "graph [nodesep=0.7, ranksep=0.35]",
        f'node [shape=box, style="rounded,filled", fontname=Helvetica, fontsize=11, fontcolor="{INK}"]',
        f'edge [color="{ARROW}", arrowsize=0.7]',
        *map(_node, diagram.cards),
        *map(_edge, diagram.arrows),
        *map(_match, diagram.matches),
    ]
    if len(diagram.sides) > 1:
        statements += (f"{{rank=same; {'; '.join(row)}}}" for row in level_rows(diagram) if len(row) > 1)
    return "digraph {\n" + "".join(f"  {statement}\n" for statement in statements) + "}\n"


def _node(card: Card) -> str:
    label = "".join(f"{line.text.translate(_ESCAPES)}\\l" for line in lines(card))
    colour, width = border(card)
    look = f'fillcolor="{COLOURS[card.status].fill}", color="{colour}", penwidth={width}'
    return f'{card.id} [label="{label}", {look}]'


def _edge(link: Link, *attributes: str) -> str:
    style = "style=dashed" if link.tentative else "style=solid"
    return f"{link.source} -> {link.target} [{', '.join([style, *attributes])}]"


def _match(match: Link) -> str:
    return _edge(match, "dir=none", "constraint=false", "penwidth=2.5", f'color="{match_colour(match)}"')
