"""The embedded engine: one file, opened for each operation under a lock of our own."""

import re
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import closing, contextmanager
from decimal import Decimal
from pathlib import Path
from typing import Any, TextIO

import ladybug
import portalocker

from mcgraph.errors import NotFoundError, QueryError, StoreError
from mcgraph.graph.rows import GraphRows, Row
from mcgraph.graph.schema import RELATIONSHIPS, SHARED, Properties
from mcgraph.store.engine import FORMAT_VERSION, LABELS, Session, Update, check_format
from mcgraph.store.results import GraphPath, Node, Relationship, Rows

_COLUMN_TYPES = {str: "STRING", int: "INT64", float: "DOUBLE", bool: "BOOLEAN"}
_MAGIC = b"LBUG"
_LOGS = (".wal", ".wal.checkpoint", ".shadow")

_QUOTED_OR_COMMENT = re.compile(r"""'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|`[^`]*`|//[^\n]*|/\*.*?\*/""", re.S)
_REACHES_FILES = re.compile(
    r"(?:^|;)\s*(?:PROFILE\s+|EXPLAIN\s+)?(?:COPY|EXPORT|IMPORT|ATTACH|(?:FORCE\s+|UN)?INSTALL|UPDATE|LOAD)\b"
    r"|\bLOAD\s+(?:FROM|WITH\s+HEADERS)\b|\bCALL\s+READ_",
    re.I,
)


class LadybugEngine:
    readers_exclude_writers = True

    def __init__(self, path: Path) -> None:
        self.name = str(path)
        self._path = path.resolve()

    def exists(self) -> bool:
        return self._path.exists() and not (self._path.is_file() and self._path.stat().st_size == 0)

    @contextmanager
    def reading(self) -> Iterator[Session]:
        if not self.exists():
            raise NotFoundError(f"there is no store at {self.name}; `mcgraph load GOLD_FILE` makes one")
        with self._lock() as lock:
            portalocker.lock(lock, portalocker.LockFlags.SHARED)
            if any(self._beside(suffix).exists() for suffix in _LOGS):
                # A writer died and left its log, which only a writer may replay.
                portalocker.unlock(lock)
                portalocker.lock(lock, portalocker.LockFlags.EXCLUSIVE)
                with self._session(self._path, write=True):
                    pass
            with self._session(self._path, write=False) as session:
                check_format(session, self.name)
                yield session

    @contextmanager
    def writing(self, dataset: str) -> Iterator[Session]:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        with self._lock() as lock:
            portalocker.lock(lock, portalocker.LockFlags.EXCLUSIVE)
            if not self.exists():
                self._create()
            with self._session(self._path, write=True) as session:
                check_format(session, self.name)
                yield session

    def close(self) -> None:
        """Nothing stays open between operations."""

    def _lock(self) -> TextIO:
        """The engine doesn't keep a reader and a writer in separate processes apart."""
        if self.exists() and not self._is_ladybug_file():
            raise StoreError(f"{self.name} is not an mcgraph store; name another path with --db")
        return self._beside(".lock").open("a")

    def _is_ladybug_file(self) -> bool:
        if not self._path.is_file():
            return False
        with self._path.open("rb") as file:
            return file.read(len(_MAGIC)) == _MAGIC

    def _beside(self, suffix: str) -> Path:
        return self._path.with_name(self._path.name + suffix)

    def _create(self) -> None:
        for suffix in (".new", *_LOGS, *(f".new{log}" for log in _LOGS)):
            self._beside(suffix).unlink(missing_ok=True)
        with self._session(self._beside(".new"), write=True) as session:
            session.create_schema()
        self._beside(".new").replace(self._path)

    @contextmanager
    def _session(self, path: Path, *, write: bool) -> Iterator["_Session"]:
        try:
            database = ladybug.Database(path, read_only=not write, **_memory_limits(write))
            with closing(database), closing(ladybug.Connection(database)) as connection:
                yield _Session(connection, write)
        except RuntimeError as error:  # the engine's only exception
            raise StoreError(f"{self.name}: {error}") from error


class _Session:
    def __init__(self, connection: ladybug.Connection, write: bool) -> None:
        self._connection = connection
        self._write = write
        self._run("CALL enable_cached_prepared_statement='NONE'")  # a cached plan can return stale rows

    def _run(self, cypher: str, /, **parameters: Any) -> Any:
        return self._connection.execute(cypher, parameters)

    def create_schema(self) -> None:
        self._run("BEGIN TRANSACTION")
        for label, properties in LABELS.items():
            self._run(f"CREATE NODE TABLE {label}(uid STRING PRIMARY KEY{_columns(properties)})")
        for type, link in RELATIONSHIPS.items():
            self._run(
                f"CREATE REL TABLE {type}(FROM {link.source} TO {link.target}{_columns(link.properties)})"
            )
        self._run(f"CREATE (:Store {{uid: 'mcgraph', format: {FORMAT_VERSION}}})")
        self._run("COMMIT")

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
        # COPY alone in its transaction: with a DELETE beside it, a crash can lose both old and new.
        self._run("BEGIN TRANSACTION")
        for label, nodes in graph.nodes.items():
            present = self._present(label, list(nodes)) if label in SHARED else set()
            rows = [row for uid, row in nodes.items() if uid not in present]
            self._copy(label, rows, {"uid": str} | LABELS[label])
        for type, rows in graph.relationships.items():
            self._copy(type, rows, {"source": str, "target": str} | RELATIONSHIPS[type].properties)
        self._run("COMMIT")

    def _present(self, label: str, uids: list[str]) -> set[str]:
        import pyarrow as pa

        cypher = f"LOAD FROM $rows MATCH (n:{label}) WHERE n.uid = wanted RETURN n.uid"
        return {uid for (uid,) in self._run(cypher, rows=pa.table({"wanted": uids})).get_all()}

    def _copy(self, name: str, rows: list[Row], columns: Properties) -> None:
        import pyarrow as pa

        types = {str: pa.large_string(), int: pa.int64(), float: pa.float64(), bool: pa.bool_()}
        if rows:
            struct = pa.struct({column: types[kind] for column, kind in columns.items()})
            self._run(f"COPY {name} FROM $rows", rows=pa.Table.from_struct_array(pa.array(rows, struct)))

    def update(self, updates: Sequence[Update]) -> None:
        self._run("BEGIN TRANSACTION")
        for label, uid, properties in updates:
            assignments = ", ".join(f"n.{name} = ${name}" for name in properties)
            self._run(f"MATCH (n:{label} {{uid: $uid}}) SET {assignments}", uid=uid, **properties)
        self._run("COMMIT")

    def delete(self, prefix: str) -> None:
        for label in sorted(LABELS, key=lambda label: label == "Part"):
            self._run(f"MATCH (n:{label}) WHERE n.uid STARTS WITH $prefix DETACH DELETE n", prefix=prefix)

    def delete_unused(self, prefix: str) -> None:
        for label, type in SHARED.items():
            unused = f"n.uid STARTS WITH $prefix AND NOT EXISTS {{ MATCH (n)<-[:{type}]-() }}"
            self._run(f"MATCH (n:{label}) WHERE {unused} DELETE n", prefix=prefix)


def _memory_limits(write: bool) -> dict[str, Any]:
    """The engine's defaults claim most of the memory and 8 TB of addresses, and fail under a cap."""
    pool, addresses = (1 if write else 4) << 30, 1 << 38
    if sys.platform != "win32":
        import resource

        cap, _ = resource.getrlimit(resource.RLIMIT_AS)
        if cap != resource.RLIM_INFINITY:
            addresses = 1 << (cap // 6).bit_length() - 1
            pool = min(pool, addresses)
    return {"buffer_pool_size": pool, "max_db_size": addresses}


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
