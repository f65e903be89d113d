"""The little that the store asks of a database engine."""

from collections.abc import Mapping, Sequence
from contextlib import AbstractContextManager
from typing import Any, Protocol

from mcgraph.errors import StoreError
from mcgraph.graph.rows import GraphRows, Row
from mcgraph.graph.schema import NODES, Properties
from mcgraph.store.results import Rows

FORMAT_VERSION = 1

BOOKKEEPING: dict[str, Properties] = {
    "Store": {"format": int},
    "Part": {"dataset": str, "live": bool, "info": str},
    "Record": {"id": str, "chain": str, "result": str, "reviews": str},
}
"""The nodes that hold what was loaded. All others are derived from them."""

LABELS = BOOKKEEPING | NODES

Update = tuple[str, str, Row]
"""A node's label, its uid and the properties to set."""


class Session(Protocol):
    def find(self, label: str, prefix: str, columns: Sequence[str], id: str | None = None) -> list[Row]:
        """Properties of mcgraph's own nodes whose uid opens with `prefix` and, if given, that have `id`."""

    def find_links(self, type: str, prefix: str) -> list[Row]:
        """The relationships of one type that start at a node under `prefix`, as `GraphRows` has them."""

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> Rows:
        """Run a named query or a user's. It can write only in a writing session."""

    def insert(self, graph: GraphRows) -> None:
        """Add rows, but for the shared nodes that are there already. Need not be atomic."""

    def update(self, updates: Sequence[Update]) -> None:
        """Set properties, all or none."""

    def delete(self, prefix: str) -> None:
        """Delete the nodes whose uid opens with `prefix`, the `Part` last. Need not be atomic."""

    def delete_unused(self, prefix: str) -> None:
        """Delete the shared nodes under `prefix` that no step points at."""


class Engine(Protocol):
    name: str
    """The location as messages give it, with no password."""
    readers_exclude_writers: bool
    """If so, an unpublished part that a reader sees was left by a writer that died."""

    def exists(self) -> bool: ...

    def reading(self) -> AbstractContextManager[Session]: ...

    def writing(self, dataset: str) -> AbstractContextManager[Session]:
        """Wait until nobody else writes to the dataset. Makes the store if there is none."""

    def close(self) -> None: ...


def check_format(session: Session, name: str) -> None:
    for row in session.find("Store", "", ["format"]):
        if row["format"] > FORMAT_VERSION:
            raise StoreError(
                f"{name} was written by a newer mcgraph (store format {row['format']}; "
                f"this version reads up to {FORMAT_VERSION}). Upgrade mcgraph to open it."
            )
