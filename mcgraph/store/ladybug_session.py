"""The statements that the store sends to the embedded engine."""

import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any

import ladybug

from mcgraph.errors import QueryError, StoreError
from mcgraph.graph.rows import GraphRows, Row
from mcgraph.graph.schema import RELATIONSHIPS, SHARED, Properties
from mcgraph.store.engine import FORMAT_VERSION, LABELS, Update
from mcgraph.store.results import GraphPath, Node, Relationship, Rows

_COLUMN_TYPES = {str: "STRING", int: "INT64", float: "DOUBLE", bool: "BOOLEAN"}
_LEAST_ROOM = 48 << 20
_MOST_REWRITTEN = 256 << 20  # a commit writes the last rows of each table again

_QUOTED_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.S)
_REACHES_FILES = re.compile(
    r"(?:^|;)\s*(?:PROFILE\s+|EXPLAIN\s+)?(?:COPY|EXPORT|IMPORT|ATTACH|(?:FORCE\s+|UN)?INSTALL|UPDATE|LOAD)\b"
    r"|\bLOAD\s+(?:FROM|WITH\s+HEADERS)\b|\bCALL\s+READ_",
    re.I,
)


class LadybugSession:
    def __init__(self, connection: ladybug.Connection, path: Path, write: bool) -> None:
        self._connection = connection
        self._path = path
        self._write = write
        self._run("CALL enable_cached_prepared_statement='NONE'")  # a cached plan can return stale rows

    def _run(self, cypher: str, /, **parameters: Any) -> Any:
        return self._connection.execute(cypher, parameters)

    def _need_room(self, new_bytes: int = 0) -> None:
        """On a full disk the engine aborts the process, and can't even read until space is freed."""
        needed = _LEAST_ROOM + min(self._path.stat().st_size, _MOST_REWRITTEN) + 2 * new_bytes
        if (free := shutil.disk_usage(self._path).free) < needed:
            raise StoreError(
                f"not enough disk space for {self._path}: "
                f"the write needs {needed >> 20:,} MB, and {free >> 20:,} MB is free"
            )

    @contextmanager
    def _transaction(self, new_bytes: int = 0) -> Iterator[None]:
        self._need_room(new_bytes)
        self._run("BEGIN TRANSACTION")
        yield  # after an error the session closes, which rolls back
        self._run("COMMIT")

    def create_schema(self) -> None:
        with self._transaction():
            for label, properties in LABELS.items():
                self._run(f"CREATE NODE TABLE {label}(uid STRING PRIMARY KEY{_columns(properties)})")
            for type, link in RELATIONSHIPS.items():
                self._run(
                    f"CREATE REL TABLE {type}(FROM {link.source} TO {link.target}{_columns(link.properties)})"
                )
            self._run(f"CREATE (:Store {{uid: 'mcgraph', format: {FORMAT_VERSION}}})")

    def find(self, label: str, prefix: str, columns: Sequence[str], id: str | None = None) -> list[Row]:
        returned = ", ".join(f"n.{column}" for column in columns)
        match = f"MATCH (n:{label}) WHERE n.uid STARTS WITH $prefix"
        if id is None:
            return Rows(columns, self._run(f"{match} RETURN {returned}", prefix=prefix).get_all())
        found = self._run(f"{match} AND n.id = $id RETURN {returned}", prefix=prefix, id=id)
        return Rows(columns, found.get_all())

    def find_links(self, type: str, prefix: str) -> list[Row]:
        properties = RELATIONSHIPS[type].properties
        returned = "".join(f", r.{name}" for name in properties)
        cypher = f"MATCH (a)-[r:{type}]->(b) WHERE a.uid STARTS WITH $prefix RETURN a.uid, b.uid{returned}"
        return Rows(["source", "target", *properties], self._run(cypher, prefix=prefix).get_all())

    def query(self, cypher: str, parameters: Mapping[str, Any]) -> Rows:
        bare = _QUOTED_OR_COMMENT.sub(" ", cypher)
        if ";" in bare.rstrip("; \t\r\n"):
            raise QueryError("give one Cypher statement at a time")
        if not self._write and _REACHES_FILES.search(bare):  # read-only mode still lets these through
            raise QueryError("this query reads or writes files; allow that with --write")
        try:
            result = self._run(cypher, **parameters)
            return Rows(result.get_column_names(), (map(_plain, row) for row in result.get_all()))
        except RuntimeError as error:
            if "read-only" in str(error):
                raise QueryError("this query would change the store; allow that with --write") from error
            reason = re.sub(r" expecting \{[^}]{80,}\}", "", str(error))  # a list of every keyword
            raise QueryError(f"the query was refused: {reason}") from error

    def insert(self, graph: GraphRows) -> None:
        tables = {}
        for label, nodes in graph.nodes.items():
            present = self._present(label, list(nodes)) if label in SHARED else set()
            rows = [row for uid, row in nodes.items() if uid not in present]
            tables[label] = _arrow_table(rows, {"uid": str} | LABELS[label])
        for type, rows in graph.relationships.items():
            tables[type] = _arrow_table(rows, {"source": str, "target": str} | RELATIONSHIPS[type].properties)
        # COPY alone in its transaction: with a DELETE beside it, a crash can lose both old and new.
        with self._transaction(sum(table.nbytes for table in tables.values())):
            for name, table in tables.items():
                if table.num_rows:
                    self._run(f"COPY {name} FROM $rows", rows=table)

    def _present(self, label: str, uids: list[str]) -> set[str]:
        wanted = _arrow_table([{"wanted": uid} for uid in uids], {"wanted": str})
        cypher = f"LOAD FROM $rows MATCH (n:{label}) WHERE n.uid = wanted RETURN n.uid"
        return {uid for (uid,) in self._run(cypher, rows=wanted).get_all()}

    def update(self, updates: Sequence[Update]) -> None:
        with self._transaction():
            for label, uid, properties in updates:
                assignments = ", ".join(f"n.{name} = ${name}" for name in properties)
                self._run(f"MATCH (n:{label} {{uid: $uid}}) SET {assignments}", uid=uid, **properties)

    def delete(self, prefix: str) -> None:
        self._need_room()
        for label in sorted(LABELS, key=lambda label: label == "Part"):
            self._run(f"MATCH (n:{label}) WHERE n.uid STARTS WITH $prefix DETACH DELETE n", prefix=prefix)

    def delete_unused(self, prefix: str) -> None:
        for label, type in SHARED.items():
            unused = f"n.uid STARTS WITH $prefix AND NOT EXISTS {{ MATCH (n)<-[:{type}]-() }}"
            self._run(f"MATCH (n:{label}) WHERE {unused} DELETE n", prefix=prefix)


def _arrow_table(rows: list[Row], columns: Properties) -> Any:
    import pyarrow as pa

    types = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
    struct = pa.struct({column: types[kind] for column, kind in columns.items()})
    return pa.table(pa.RecordBatch.from_struct_array(pa.array(rows, struct)))


def _columns(properties: Properties) -> str:
    return "".join(f", {name} {_COLUMN_TYPES[kind]}" for name, kind in properties.items())


def _plain(value: Any) -> Any:
    if isinstance(value, Decimal):  # sums of integers
        return int(value) if value == value.to_integral_value() else float(value)
    if isinstance(value, list):
        return list(map(_plain, value))
    if not isinstance(value, dict):
        return value
    if "_RELS" in value:
        nodes, relationships = value["_NODES"], value["_RELS"]
        if len(nodes) != len(relationships) + 1:  # a variable-length relationship, without its ends
            return _plain(relationships)
        forward = [edge["_SRC"] == node["_ID"] for node, edge in zip(nodes, relationships, strict=False)]
        return GraphPath(_plain(nodes), _plain(relationships), forward)
    if "_LABEL" in value:
        properties = {key: item for key, item in value.items() if not key.startswith("_")}
        return (Relationship if "_SRC" in value else Node)(value["_LABEL"], properties)
    return {key: _plain(item) for key, item in value.items()}
