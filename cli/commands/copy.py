from collections.abc import Sequence

import click

import mcgraph
from mcgraph.cli.options import dataset_option, db_option, json_option
from mcgraph.cli.terminal import progress_bar, show, show_json


@click.command("copy")
@click.argument("stores", nargs=-1, required=True, metavar="[SOURCE] TARGET")
@click.option("--replace", is_flag=True, help="Overwrite datasets of the same name in the target.")
@json_option
@db_option
@dataset_option
def command(
    stores: Sequence[str], replace: bool, as_json: bool, location: str | None, dataset: str | None
) -> None:
    """Copy a store to another path or engine, with nothing changed.

    The source is --db where SOURCE is left out. Without --dataset, every dataset is copied, each whole or
    not at all.

    \b
      mcgraph copy mcgraph.db neo4j://localhost
    """
    if len(stores) > (1 if location else 2):
        raise click.UsageError("give one source and one target")
    with (
        mcgraph.open(stores[0] if len(stores) == 2 else location, dataset) as source,
        mcgraph.open(stores[-1]) as target,
        progress_bar() as progress,
    ):
        copied = source.copy_to(target, replace=replace, progress=progress)
    if as_json:
        show_json({"datasets": copied})
    else:
        show(*(f"Copied dataset {name} to {target.location}." for name in copied))
