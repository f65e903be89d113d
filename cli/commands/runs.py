import click

import mcgraph
from mcgraph.cli.options import json_option, store_options
from mcgraph.cli.terminal import note, show, show_json, table


@click.command("runs")
@json_option
@store_options
def command(db: mcgraph.Database, as_json: bool) -> None:
    """List the stored runs."""
    runs = db.runs()
    if as_json:
        show_json([{"run": run.name, "dataset": db.dataset} | run.model_dump(mode="json") for run in runs])
    elif runs:
        rows = [
            [run.name, f"{run.n:,}", run.evidence_key, run.options.top_k, run.metadata.get("model")]
            for run in runs
        ]
        show(table(["run", "rollouts", "evidence by", "top-k", "model"], rows, f"Dataset {db.dataset}"))
    else:
        note("No runs yet. Add one with: mcgraph load FILE --run NAME")
