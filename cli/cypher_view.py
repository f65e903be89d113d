"""Query results for people: nodes, relationships and paths as Cypher would spell them."""

import json
from typing import Any

from rich.console import Group, RenderableType
from rich.padding import Padding
from rich.text import Text

from mcgraph.cli.terminal import plain, table
from mcgraph.store.results import GraphPath, Node, Relationship, Rows

_MOST_COLUMNS = 8
_LONGEST_PROPERTY = 160


def rows_view(rows: Rows) -> RenderableType:
    """A table or, where cells are too big for one, a block for each row."""
    holds_graph = any(isinstance(value, dict) for row in rows for value in row.values())
    if not holds_graph and len(rows.columns) <= _MOST_COLUMNS:
        return table(
            rows.columns, ([None if v is None else _spelled(v) for v in row.values()] for row in rows)
        )
    blocks: list[RenderableType] = []
    for row in rows:
        for column, value in row.items():
            if isinstance(value, GraphPath):
                blocks += [plain(f"{column}:", "bold"), Padding(plain(_path(value, "\n")), (0, 0, 0, 2))]
            else:
                blocks.append(Text.assemble(plain(f"{column}: ", "bold"), plain(_spelled(value))))
        blocks.append(Text())
    return Group(*blocks[:-1])


def _spelled(value: Any, *, nested: bool = False) -> str:
    if isinstance(value, GraphPath):
        return _path(value, "")
    if isinstance(value, Node):
        return f"(:{value['_label']}{_properties(value)})"
    if isinstance(value, Relationship):
        return f"[:{value['_type']}{_properties(value)}]"
    if isinstance(value, dict):
        return "{" + ", ".join(f"{key}: {_spelled(item, nested=True)}" for key, item in value.items()) + "}"
    if isinstance(value, list):
        return "[" + ", ".join(_spelled(item, nested=True) for item in value) + "]"
    if isinstance(value, float):
        return str(round(value, 4))
    if value is None or isinstance(value, bool) or (nested and isinstance(value, str)):
        return json.dumps(value, ensure_ascii=False)
    return str(value)


def _properties(element: dict[str, Any]) -> str:
    shown = {
        key: value[:_LONGEST_PROPERTY] + "…"
        if isinstance(value, str) and value[_LONGEST_PROPERTY:]
        else value
        for key, value in element.items()
        if key not in ("_label", "_type", "uid")
    }
    return f" {_spelled(shown)}" if shown else ""


def _path(path: GraphPath, separator: str) -> str:
    first, *rest = map(_spelled, path["nodes"])
    arrows = [
        f"-{_spelled(edge)}->" if forward else f"<-{_spelled(edge)}-"
        for edge, forward in zip(path["relationships"], path["forward"], strict=True)
    ]
    return separator.join([first, *(arrow + node for arrow, node in zip(arrows, rest, strict=True))])
