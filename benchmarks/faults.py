"""Kills loads, replacements and drops at random moments, and looks at what is left."""

import multiprocessing
import random
import time
from collections import Counter
from multiprocessing.synchronize import Event

import click

import mcgraph
from benchmarks import synthetic
from benchmarks.harness import scratch_stores

OPERATIONS = ("load", "replace", "drop")
RUN = "victim"


def _operate(location: str, dataset: str, questions: int, operation: str, started: Event) -> None:
    import pyarrow  # noqa: F401  (imported before the clock starts, so that kills fall on the write itself)

    rollouts = synthetic.rollouts(synthetic.gold(questions), seed=2)
    with mcgraph.open(location, dataset) as db:
        db.runs()
        started.set()
        if operation == "drop":
            db.drop(RUN)
        else:
            db.load_run(RUN, rollouts, replace=operation == "replace")


class Trial:
    def __init__(self, db: mcgraph.Database, questions: int) -> None:
        self._db, self._questions = db, questions
        gold = synthetic.gold(questions)
        self._old, self._new = synthetic.rollouts(gold, seed=1), synthetic.rollouts(gold, seed=2)
        self._seconds: dict[str, float] = {}
        db.load_gold(gold)

    def kill_during(self, operation: str, fraction: float) -> str:
        """Send SIGKILL `fraction` of the way through. The store is then "old", "new" or "broken"."""
        if operation not in self._seconds:
            self._seconds[operation] = self._attempt(operation, None)
        self._attempt(operation, fraction * self._seconds[operation])
        found = self._db.rollouts(RUN) if self._db.runs() else None
        hops = self._db.query("hit_rate_by_hop")
        if bool(hops) != bool(found):
            return "broken"
        state = {
            "old": None if operation == "load" else self._old,
            "new": None if operation == "drop" else self._new,
        }
        outcome = next((name for name, rollouts in state.items() if rollouts == found), "broken")
        return "broken" if self._db.check() else outcome

    def _attempt(self, operation: str, seconds: float | None) -> float:
        if operation != "load":
            self._db.load_run(RUN, self._old, replace=True)
        elif self._db.runs():
            self._db.drop(RUN)
        context = multiprocessing.get_context("spawn")
        started = context.Event()
        arguments = self._db.location, self._db.dataset, self._questions, operation, started
        process = context.Process(target=_operate, args=arguments)
        process.start()
        if not started.wait(120):
            raise RuntimeError("the writer did not start")
        start = time.perf_counter()
        process.join(seconds)
        process.kill()
        process.join()
        return time.perf_counter() - start


@click.command(help=__doc__)
@click.option("--kills", default=100)
@click.option("--questions", default=300)
def main(kills: int, questions: int) -> None:
    for engine, db in scratch_stores():
        trial, rng = Trial(db, questions), random.Random(0)
        outcomes = Counter(trial.kill_during(OPERATIONS[n % 3], rng.random()) for n in range(kills))
        print(f"{engine}: {kills} kills left", {name: outcomes[name] for name in ("old", "new", "broken")})


if __name__ == "__main__":
    main()
