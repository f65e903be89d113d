import click

import mcgraph
from mcgraph.cli.options import json_option, store_options
from mcgraph.cli.terminal import show, show_json


@click.command("drop")
@click.argument("name", metavar="[RUN]", required=False)
@click.option("--run", metavar="NAME", help="The run to remove.")
@click.option("--all", "everything", is_flag=True, help="Remove the dataset: its gold and every run.")
@json_option
@store_options
def command(db: mcgraph.Database, name: str | None, run: str | None, everything: bool, as_json: bool) -> None:
    """Remove a run or, with --all, a dataset."""
    if [bool(name), bool(run), everything].count(True) != 1:
        raise click.UsageError("name one run with --run, or pass --all to remove the whole dataset")
    dataset, run = db.dataset, run or name
    if run:
        db.drop(run)
    else:
        db.drop_dataset()
    if as_json:
        show_json({"dataset": dataset, "run": run})
    else:
        show(f"Removed run {run}." if run else f"Removed dataset {dataset}.")
