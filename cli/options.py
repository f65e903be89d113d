"""Options that several commands share."""

import functools
from collections.abc import Callable
from typing import Any

import click

import mcgraph

Command = Callable[..., None]

json_option = click.option("--json", "as_json", is_flag=True, help="Print JSON.")
top_k_option = click.option(
    "--top-k", type=click.IntRange(min=1), metavar="K", help="Count only each step's first K results."
)
strict_order_option = click.option(
    "--strict-order", is_flag=True, help="Count dependencies that rest on order or wording alone."
)
match_option = click.option(
    "--match",
    type=click.Choice(["id", "title", "text"], case_sensitive=False),
    help="Compare evidence by this key.  [default: the best that both sides have]",
)
images_option = click.option(
    "--images",
    "image_folders",
    multiple=True,
    type=click.Path(exists=True, file_okay=False),
    metavar="DIR",
    help="A folder of the pictures that the data names. None is read from anywhere else.",
)
db_option = click.option(
    "--db",
    "location",
    metavar="PATH|URI",
    help="An embedded store or a Neo4j server.  [default: $MCGRAPH_DB, else ./mcgraph.db]",
)
dataset_option = click.option("--dataset", metavar="NAME", help="Needed only when the store holds several.")


def store_options(command: Command) -> Command:
    """Add `--db` and `--dataset`, and pass the open `Database` as `db`."""

    @db_option
    @dataset_option
    @functools.wraps(command)
    def with_store(location: str | None, dataset: str | None, **arguments: Any) -> None:
        with mcgraph.open(location, dataset=dataset) as db:
            command(db=db, **arguments)

    return with_store
