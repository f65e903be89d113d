"""A store's one invariant: its graph is what its records give."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from mcgraph.graph.rows import GraphRows, Row
from mcgraph.graph.schema import NODES, RELATIONSHIPS, SHARED
from mcgraph.progress import OnProgress
from mcgraph.store.engine import Session
from mcgraph.store.parts import PartInfo
from mcgraph.store.snapshot import Snapshot
from mcgraph.store.staging import gold_batches, run_batches, visibility

# Runs add shared nodes under the gold's prefix, so these are checked through the relationships to them.
_NODE_COLUMNS = {label: ["uid", *properties] for label, properties in NODES.items() if label not in SHARED}
_NODE_COLUMNS["Record"] = ["uid", "result"]
_LINK_COLUMNS = {type: ["source", "target", *link.properties] for type, link in RELATIONSHIPS.items()}


def find_problems(snapshot: Snapshot, progress: OnProgress | None) -> list[str]:
    gold_part, gold = snapshot.part(None), snapshot.contents(None)
    parts = {"the gold": (gold_part, gold_batches(gold_part, gold, progress))}
    for run, rollouts in snapshot.stored_runs():
        part = snapshot.part(run.name)
        parts[f"run {run.name}"] = part, run_batches(part, run, rollouts, gold_part, gold.chains, progress)
    prefixes = [part.prefix for part, _ in parts.values()]
    links = _links_by_part(snapshot.session, prefixes)
    return [
        f"{name}: {problem}"
        for name, (part, batches) in parts.items()
        for problem in _differences(
            _expected(part, batches), _nodes(snapshot.session, part) | links[part.prefix]
        )
    ]


def _fingerprints(rows: Iterable[Row], columns: Sequence[str]) -> list[int]:
    return [hash(tuple(map(row.get, columns))) for row in rows]


def _expected(part: PartInfo, batches: Iterable[GraphRows]) -> dict[str, list[int]]:
    expected: defaultdict[str, list[int]] = defaultdict(list)
    for batch in batches:
        for label, uid, properties in visibility(part, live=True):
            batch.nodes[label].get(uid, {}).update(properties)
        for label, columns in _NODE_COLUMNS.items():
            expected[label] += _fingerprints(batch.nodes[label].values(), columns)
        for type, columns in _LINK_COLUMNS.items():
            expected[type] += _fingerprints(batch.relationships[type], columns)
    return expected


def _nodes(session: Session, part: PartInfo) -> dict[str, list[int]]:
    return {
        label: _fingerprints(session.find(label, part.prefix, columns), columns)
        for label, columns in _NODE_COLUMNS.items()
    }


def _links_by_part(session: Session, prefixes: Sequence[str]) -> dict[str, dict[str, list[int]]]:
    """A relationship belongs to its source's part, but for `HAS_CHAIN`, which a run hangs on the gold."""
    links: dict[str, dict[str, list[int]]] = defaultdict(lambda: defaultdict(list))
    for prefix in prefixes:
        for type, columns in _LINK_COLUMNS.items():
            for row in session.find_links(type, prefix):
                owner = str(row["target"])[: len(prefix)] if type == "HAS_CHAIN" else prefix
                links[owner][type] += _fingerprints([row], columns)
    return links


def _differences(expected: dict[str, list[int]], found: dict[str, list[int]]) -> Iterator[str]:
    for name, wanted in expected.items():
        present = found.get(name, [])
        lacking = len(set(wanted) - set(present))
        surplus = len(present) - len(wanted)
        kind = "relationships" if name in RELATIONSHIPS else "nodes"
        if lacking:
            yield f"{lacking:,} of {len(wanted):,} {name} {kind} are missing or differ from the records"
        if surplus > 0:
            yield f"{surplus:,} {name} {kind} come from no record"
