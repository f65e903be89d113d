"""A piece of the graph as plain rows, ready for a bulk write."""

from collections import defaultdict
from typing import Any

Row = dict[str, Any]


class GraphRows:
    def __init__(self) -> None:
        self.nodes: defaultdict[str, dict[str, Row]] = defaultdict(dict)
        """By label, then by uid."""
        self.relationships: defaultdict[str, list[Row]] = defaultdict(list)
        """By type. `source` and `target` are uids."""

    def add(self, label: str, /, **properties: Any) -> None:
        """Add a node, unless one with its `uid` is there."""
        self.nodes[label].setdefault(properties["uid"], properties)

    def link(self, source: str, type: str, target: str, /, **properties: Any) -> None:
        properties["source"], properties["target"] = source, target
        self.relationships[type].append(properties)
