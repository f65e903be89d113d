"""Keeping chains and their graph in a database. docs/architecture.md explains the write protocol."""

from pathlib import Path

from mcgraph.store.engine import Engine
from mcgraph.store.store import Store

__all__ = ["Store", "open_store"]


def open_store(location: str | Path) -> Store:
    """A URI is a Neo4j server, and anything else the path of an embedded store."""
    engine: Engine
    if "://" in str(location):
        from mcgraph.store.neo4j import Neo4jEngine

        engine = Neo4jEngine(str(location))
    else:
        from mcgraph.store.ladybug import LadybugEngine

        engine = LadybugEngine(Path(location).expanduser())
    return Store(engine)
