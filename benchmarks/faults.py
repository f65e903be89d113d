"""Kills loads, replacements and drops at random moments, and looks at what is left."""

import multiprocessing
import random
import time
from collections import Counter
from multiprocessing.connection import Connection

import click

import mcgraph
from benchmarks import synthetic
from benchmarks.harness import scratch_stores

OPERATIONS = ("load", "replace", "drop")
RUN = "victim"


def _operate(location: str, dataset: str, questions: int, operation: str, signals: Connection) -> None:
    import pyarrow  # noqa: F401  (imported before the clock starts, so that kills fall on the write itself)

    rollouts = synthetic.rollouts(synthetic.gold(questions), seed=2)
    with mcgraph.open(location, dataset) as db:
        db.runs()
        signals.send("started")
        if operation == "drop":
            db.drop(RUN)
        else:
            db.load_run(RUN, rollouts, replace=operation == "replace")
    signals.send("finished")


class Trial:
    def __init__(self, db: mcgraph.Database, questions: int) -> None:
        self._db, self._questions = db, questions
        gold = synthetic.gold(questions)
        self._old, self._new = synthetic.rollouts(gold, seed=1), synthetic.rollouts(gold, seed=2)
        self._seconds: dict[str, float] = {}
        db.load_gold(gold)

    def kill_during(self, operation: str, fraction: float) -> str:
        """Send SIGKILL `fraction` of the way through. The store is then "old", "new" or "broken"."""
        while not self._killed(operation, fraction):
            pass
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

    def _killed(self, operation: str, fraction: float) -> bool:
        """A writer that finishes first, as the first of each kind does, only sets the time for the next."""
        if operation != "load":
            self._db.load_run(RUN, self._old, replace=True)
        elif self._db.runs():
            self._db.drop(RUN)
        context = multiprocessing.get_context("spawn")
        signals, sender = context.Pipe(duplex=False)
        arguments = self._db.location, self._db.dataset, self._questions, operation, sender
        process = context.Process(target=_operate, args=arguments)
        process.start()
        sender.close()  # so that a writer's crash is an EOFError here
        if not signals.poll(120):
            raise RuntimeError("the writer did not start")
        signals.recv()
        start, usual = time.perf_counter(), self._seconds.get(operation)
        if finished := signals.poll(usual and fraction * usual):
            signals.recv()
            self._seconds[operation] = time.perf_counter() - start
        process.kill()
        process.join()
        return not finished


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
