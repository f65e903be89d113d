"""Scratch stores, commands and timers."""

import os
import subprocess
import sys
import tempfile
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path

import mcgraph


def scratch_stores(*engines: str) -> Iterator[tuple[str, mcgraph.Database]]:
    """An empty dataset on each engine in turn, removed afterwards. Neo4j is at `$MCGRAPH_TEST_NEO4J`."""
    with tempfile.TemporaryDirectory() as folder:
        locations = {"ladybug": str(Path(folder, "bench.db")), "neo4j": os.environ.get("MCGRAPH_TEST_NEO4J")}
        for engine in engines or locations:
            if not locations[engine]:
                print("neo4j: skipped, since none is running; see `make neo4j`", file=sys.stderr)
                continue
            with mcgraph.open(locations[engine], f"bench-{uuid.uuid4().hex[:8]}") as db:
                try:
                    yield engine, db
                finally:
                    if engine == "neo4j" and db.dataset in db.datasets():
                        db.drop_dataset()


def run_command(folder: Path, words: str, *more: str | Path) -> None:
    """Show an mcgraph command and run it. A weak model's failures are results, so the status is ignored."""
    arguments = [*words.split(), *map(str, more)]
    print("\n$ mcgraph", *arguments, flush=True)
    subprocess.run([sys.executable, "-m", "mcgraph.cli", *arguments], cwd=folder, check=False)


def seconds(work: Callable[[], object], repeats: int = 1) -> float:
    """The best wall-clock time."""
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        work()
        times.append(time.perf_counter() - start)
    return min(times)
