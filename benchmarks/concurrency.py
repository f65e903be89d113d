"""Times the whole `mcgraph run` command, from start-up to the loaded run, with 32 workers and with one.

The server takes 200 ms for each reply. Each question has three real searches and an answer.
"""

import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click

import mcgraph
from benchmarks import synthetic
from benchmarks.harness import seconds
from mcgraph.retrieval import build_knowledge_base
from tests.servers import Response, ScriptedServer, completion

LATENCY = 0.2
SEARCHES = 3


def reply(request: dict[str, Any]) -> Response:
    messages = request["messages"]
    searches = sum(message["role"] == "assistant" for message in messages)
    query = " ".join(messages[1]["content"].split()[1 + searches :])
    search = f"<Thought>Next.</Thought><Sub-Question>{query}</Sub-Question><Search>Text Retrieval: {query}"
    return completion(search if searches < SEARCHES else "<End>Final Answer: none", delay=LATENCY)


def prepare(folder: str, questions: int) -> None:
    gold = synthetic.gold(questions)
    steps = [step for chain in gold for step in chain.steps or ()]
    corpus = [mcgraph.Evidence(id=s.evidence[0].id, text=f"{s.asks} {s.answer}") for s in steps if s.evidence]
    build_knowledge_base(corpus, Path(folder, "kb"))
    with mcgraph.open(Path(folder, "bench.db")) as db:
        db.load_gold(gold)


@click.command(help=__doc__)
@click.option("--questions", default=640, show_default=True, help="One worker needs 0.8 s for each.")
def main(questions: int) -> None:
    times = {}
    with tempfile.TemporaryDirectory() as folder, ScriptedServer(reply) as server:
        prepare(folder, questions)
        command = [sys.executable, "-m", "mcgraph.cli", "run", "--db", "bench.db", "--kb", "kb", "--json"]
        command += ["--model", "m", "--base-url", server.url, "--send-images", "never", "--cache", "cache"]
        for workers in (32, 1):
            server.requests.clear()
            arguments = [*command, "--run", f"workers-{workers}", "--concurrency", str(workers)]
            times[workers] = seconds(
                partial(subprocess.run, arguments, cwd=folder, check=True, stdout=subprocess.DEVNULL)
            )
            calls = len(server.requests)
            waiting = calls * LATENCY / workers
            print(
                f"{workers:>2} at once: {calls:,} calls in {times[workers]:.1f} s ({waiting:.1f} s latency)",
                flush=True,
            )
    print(f"32 workers are {times[1] / times[32]:.1f} times as fast as one")


if __name__ == "__main__":
    main()
