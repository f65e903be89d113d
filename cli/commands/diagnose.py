from typing import Any

import click

from mcgraph.cli.diagnosis_view import diagnosis_view
from mcgraph.cli.options import json_option, match_option, store_options, strict_order_option, top_k_option
from mcgraph.cli.terminal import show, show_json
from mcgraph.database import Database


@click.command("diagnose")
@click.option("--run", required=True, metavar="NAME", help="The run to diagnose.")
@top_k_option
@strict_order_option
@match_option
@click.option("--embeddings", metavar="MODEL", help="Compare wording with this sentence model too.")
@json_option
@store_options
def command(db: Database, run: str, as_json: bool, **options: Any) -> None:
    """Say why a run fails: root causes, error rates and the worst questions.

    A question's root cause is the error at the first gold step that went wrong. An error that the log
    can't show is counted as unknown, never as absent.
    """
    summary = db.diagnose(run, **options)
    if as_json:
        show_json(summary)
    else:
        show(diagnosis_view(summary, run))
