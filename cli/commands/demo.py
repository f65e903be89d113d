import os
import shlex

import click
from rich.text import Text

import mcgraph
from mcgraph import demo
from mcgraph.cli.alignment_view import alignment_view
from mcgraph.cli.options import json_option
from mcgraph.cli.report_view import report_view
from mcgraph.cli.terminal import plain, show, show_json
from mcgraph.errors import InputError

_DATASET = "demo"
_OWN_STORE = "mcgraph-demo.db"  # not mcgraph.db, where the user's first load would join the demo's questions
_SHOWN_RUN, _SHOWN_QUESTION = "thorough", "q09"
_NOTICE = "Both runs are written examples and no model's output."


@click.command("demo")
@click.option(
    "--db",
    "location",
    metavar="PATH|URI",
    help=f"An embedded store or a Neo4j server.  [default: $MCGRAPH_DB, else ./{_OWN_STORE}]",
)
@json_option
def command(location: str | None, as_json: bool) -> None:
    """Load example questions and two written runs as dataset `demo`, and show what mcgraph finds in them."""
    location = location or os.environ.get("MCGRAPH_DB") or _OWN_STORE
    with mcgraph.open(location, dataset=_DATASET) as db:
        _load(db)
        report, alignment = db.report(list(demo.runs())), db.align(_SHOWN_QUESTION, _SHOWN_RUN)
        location, shared = db.location, location != _OWN_STORE or len(db.datasets()) > 1
    commands = _next_commands(location, shared)
    if as_json:
        shown = alignment.to_dict() | {"run": _SHOWN_RUN}
        about = {"db": location, "dataset": _DATASET, "notice": _NOTICE}
        show_json(about | {"report": report, "alignment": shown, "next": list(commands.values())})
        return
    show(
        f"Loaded {len(demo.gold())} questions and two runs into {location}, as dataset {_DATASET}.",
        Text(_NOTICE, "bold"),
        "",
        report_view(report, scores=("hps", "rd", "f1")),
        "",
        alignment_view(alignment, _SHOWN_RUN),
        "",
        Text("Try next", "bold"),
    )
    for purpose, line in commands.items():
        show(Text(f"  # {purpose}", "dim"))
        click.echo(plain(f"  {line}").plain)  # never wrapped, so that it can be pasted
    if shared:
        show("", "To keep your own data apart from the demo's in this store, load it with --dataset NAME.")


def _load(db: mcgraph.Database) -> None:
    gold = demo.gold()
    stored = db.gold() if _DATASET in db.datasets() else []
    if {chain.question for chain in stored} - {chain.question for chain in gold}:
        raise InputError(
            f"dataset {_DATASET} in {db.location} holds other questions than the demo's; "
            "name another store with --db"
        )
    db.load_gold(gold, replace=True)
    for name, rollouts in demo.runs().items():
        db.load_run(name, rollouts, replace=True, metadata={"note": "a written example"})


def _next_commands(location: str, shared: bool) -> dict[str, str]:
    store = ["--db", location, *(["--dataset", _DATASET] if shared else [])]
    page = ["--html", "mcgraph-demo.html", "--images", str(demo.FOLDER)]
    arguments = {
        "Why does a run fail? Its root causes, with an example of each": ["diagnose", "--run", "hasty"],
        "Ask the graph, by a query's name or in your own Cypher": ["query", "missed_steps"],
        "Explore every chain, with its pictures, in a page for your browser": ["report", *page],
    }
    return {purpose: shlex.join(["mcgraph", *words, *store]) for purpose, words in arguments.items()}
