"""The server engine, through the official driver. It touches only nodes that have the label `McGraph`."""

import logging
import os
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from typing import Any
from urllib.parse import urlsplit

import neo4j
from neo4j.exceptions import AuthError, ClientError, DriverError, Neo4jError

from mcgraph.errors import InputError, QueryError, StoreError
from mcgraph.graph.rows import GraphRows, Row
from mcgraph.graph.schema import RELATIONSHIPS, SHARED
from mcgraph.store.engine import FORMAT_VERSION, Session, Update, check_format
from mcgraph.store.results import GraphPath, Node, Relationship, Rows

OWN = "McGraph"

_SCHEMES = [f"{protocol}{security}" for protocol in ("bolt", "neo4j") for security in ("", "+s", "+ssc")]
_BATCH_ROWS = 10_000
_BATCH_CHARACTERS = 16_000_000

# With no handler, Python prints each of the driver's retries ahead of our one message.
logging.getLogger("neo4j").addHandler(logging.NullHandler())


class Neo4jEngine:
    readers_exclude_writers = False

    def __init__(self, uri: str) -> None:
        if "@" in uri:
            raise InputError(
                "leave the user and password out of the URI; set NEO4J_USERNAME and NEO4J_PASSWORD"
            )
        if uri.partition("://")[0].lower() not in _SCHEMES:
            raise InputError("a store is a path, or a URI that opens with bolt:// or neo4j:// (+s for TLS)")
        self.name = uri.partition("?")[0]
        self.database = os.environ.get("NEO4J_DATABASE") or None
        self._uri = uri
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()  # in a cluster, reads follow our writes

    @cached_property
    def driver(self) -> neo4j.Driver:
        password = os.environ.get("NEO4J_PASSWORD")
        with self._explained():
            try:
                _ = urlsplit(self._uri).port
            except ValueError as error:
                raise InputError(f"{self.name} has no valid port") from error
            driver = neo4j.GraphDatabase.driver(
                self._uri,
                auth=(os.environ.get("NEO4J_USERNAME") or "neo4j", password) if password else None,
                connection_timeout=10,
                max_transaction_retry_time=5,
                notifications_min_severity="OFF",
            )
            try:
                driver.verify_connectivity()  # fails at once, where a query would retry
            except BaseException:
                driver.close()
                raise
        return driver

    def exists(self) -> bool:
        return True

    @contextmanager
    def reading(self) -> Iterator[Session]:
        with self._explained(), self._open() as connection:
            session = _Session(connection, lock=None)
            check_format(session, self.name)
            yield session

    @contextmanager
    def writing(self, dataset: str) -> Iterator[Session]:
        with self._explained(), self._open() as connection, self._open() as holder:
            self._prepare(connection)
            # A transaction that is never committed is the lock: the server frees it when its client dies.
            lock = holder.begin_transaction()
            try:
                lock.run(f"MERGE (:{OWN} {{uid: $uid}})", uid=f"lock/{dataset}").consume()
                yield _Session(connection, lock)
            finally:
                with suppress(DriverError, Neo4jError):
                    lock.close()

    def close(self) -> None:
        if driver := self.__dict__.pop("driver", None):
            driver.close()

    def _open(self) -> neo4j.Session:
        return self.driver.session(database=self.database, bookmark_manager=self._bookmarks, fetch_size=-1)

    def _prepare(self, connection: neo4j.Session) -> None:
        session = _Session(connection, lock=None)
        check_format(session, self.name)
        session.write(f"CREATE CONSTRAINT mcgraph_uid IF NOT EXISTS FOR (n:{OWN}) REQUIRE n.uid IS UNIQUE")
        session.write(
            f"MERGE (n:{OWN} {{uid: 'mcgraph'}}) ON CREATE SET n:Store, n.format = {FORMAT_VERSION}"
        )

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError as error:
            raise StoreError(
                f"Neo4j at {self.name} refused the login; check NEO4J_USERNAME and NEO4J_PASSWORD"
            ) from error
        except Neo4jError as error:
            raise StoreError(f"Neo4j at {self.name}: {error.message}") from error
        except DriverError as error:
            cause = str(error).partition("\n")[0].rstrip(":")
            raise StoreError(f"can't reach Neo4j at {self.name}; is it running? ({cause})") from error


class _Session:
    def __init__(self, connection: neo4j.Session, lock: neo4j.Transaction | None) -> None:
        self._connection = connection
        self._lock = lock

    def write(self, cypher: str, **parameters: Any) -> int:
        """Run one statement in a transaction of its own, and return how many things it deleted."""
        summary = self._connection.execute_write(lambda tx: tx.run(cypher, parameters).consume())
        return summary.counters.nodes_deleted + summary.counters.relationships_deleted

    def _rows(self, cypher: str, parameters: Mapping[str, Any]) -> Rows:
        def read(tx: neo4j.ManagedTransaction) -> Rows:
            result = tx.run(cypher, dict(parameters))
            return Rows(result.keys(), (map(_plain, record) for record in result))

        return (self._connection.execute_write if self._lock else self._connection.execute_read)(read)

    def _check_lock(self) -> None:
        """After a restart the driver reconnects in silence, and another writer may have swept our part."""
        if self._lock:
            self._lock.run("RETURN 1").consume()

    def find(self, label: str, prefix: str, columns: Sequence[str], id: str | None = None) -> list[Row]:
        conditions = ["n.uid STARTS WITH $prefix"] * bool(prefix) + ["n.id = $id"] * (id is not None)
        returned = ", ".join(f"n.{column} AS {column}" for column in columns)
        cypher = f"MATCH (n:{label}:{OWN}) WHERE {' AND '.join(conditions) or 'true'} RETURN {returned}"
        return self._rows(cypher, {"prefix": prefix, "id": id})

    def find_links(self, type: str, prefix: str) -> list[Row]:
        returned = "".join(f", r.{name} AS {name}" for name in RELATIONSHIPS[type].properties)
        match = f"MATCH (a:{OWN})-[r:{type}]->(b:{OWN}) WHERE a.uid STARTS WITH $prefix"
        return self._rows(f"{match} RETURN a.uid AS source, b.uid AS target{returned}", {"prefix": prefix})

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> Rows:
        try:
            return self._rows(cypher, parameters)
        except ClientError as error:
            if error.code == "Neo.ClientError.Statement.AccessMode":
                raise QueryError("this query would change the store; allow that with --write") from error
            raise QueryError(f"the query was refused: {error.message}") from error

    def insert(self, graph: GraphRows) -> None:
        for label, nodes in graph.nodes.items():
            create = f"CREATE (n:{OWN}:{label}) SET n = row"
            merge = f"MERGE (n:{OWN} {{uid: row.uid}}) ON CREATE SET n:{label}, n = row"
            self._unwind(merge if label in SHARED else create, list(nodes.values()))
        for type, rows in graph.relationships.items():
            properties = ", ".join(f"{name}: row.{name}" for name in RELATIONSHIPS[type].properties)
            ends = f"MATCH (a:{OWN} {{uid: row.source}}) MATCH (b:{OWN} {{uid: row.target}})"
            self._unwind(f"{ends} CREATE (a)-[:{type} {{{properties}}}]->(b)", rows)

    def _unwind(self, statement: str, rows: list[Row]) -> None:
        for batch in _batches(rows):
            self._check_lock()
            self.write(f"UNWIND $rows AS row {statement}", rows=batch)

    def update(self, updates: Sequence[Update]) -> None:
        self._check_lock()
        rows = [{"uid": uid, "properties": properties} for _, uid, properties in updates]
        self.write(f"UNWIND $rows AS row MATCH (n:{OWN} {{uid: row.uid}}) SET n += row.properties", rows=rows)

    def delete(self, prefix: str) -> None:
        self._delete_where("n.uid STARTS WITH $prefix AND NOT n:Part", prefix)
        self._delete_where("n.uid STARTS WITH $prefix", prefix)

    def delete_unused(self, prefix: str) -> None:
        unused = " OR ".join(f"(n:{label} AND NOT (n)<-[:{type}]-())" for label, type in SHARED.items())
        self._delete_where(f"n.uid STARTS WITH $prefix AND ({unused})", prefix)

    def _delete_where(self, condition: str, prefix: str) -> None:
        cypher = f"MATCH (n:{OWN}) WHERE {condition} WITH n LIMIT {_BATCH_ROWS} DETACH DELETE n"
        while self.write(cypher, prefix=prefix):
            self._check_lock()


def _batches(rows: list[Row]) -> Iterator[list[Row]]:
    """Bounded in rows and in text, since a transaction must fit the server's heap."""
    start = characters = 0
    for end, row in enumerate(rows, 1):
        characters += len(row.get("chain") or row.get("text") or "")
        if end - start == _BATCH_ROWS or characters > _BATCH_CHARACTERS or end == len(rows):
            yield rows[start:end]
            start, characters = end, 0


def _plain(value: Any) -> Any:
    if isinstance(value, neo4j.graph.Node):
        return Node(":".join(sorted(value.labels - {OWN})), dict(value))
    if isinstance(value, neo4j.graph.Relationship):
        return Relationship(value.type, dict(value))
    if isinstance(value, neo4j.graph.Path):
        nodes, relationships = list(value.nodes), list(value.relationships)
        forward = [edge.start_node == node for node, edge in zip(nodes, relationships, strict=False)]
        return GraphPath(_plain(nodes), _plain(relationships), forward)
    if isinstance(value, list):
        return list(map(_plain, value))
    if isinstance(value, dict):
        return {key: _plain(item) for key, item in value.items()}
    return value
