from typing import Any

import click

from mcgraph.cli.options import json_option, store_options
from mcgraph.cli.terminal import plain, show, show_json, table
from mcgraph.database import Database
from mcgraph.judging import compare_judges


@click.command("agreement")
@click.argument("a")
@click.argument("b")
@click.option("--run", required=True, metavar="NAME", help="The run that both judged.")
@json_option
@store_options
def command(db: Database, a: str, b: str, run: str, as_json: bool) -> None:
    """Say how far two judges agree, by Pearson, Spearman and Bland–Altman.

    A and B are each a judge's name or a CSV file. The file has a column id, and scores from 0 to 5 under
    mean or under any of accuracy, entity_coverage, coherence and alignment.
    """
    result = compare_judges(db, run, a, b)
    if as_json:
        show_json(result)
        return
    scores = result["scores"]
    show(plain(f"Run {run}: {b} against {a}", "bold"))
    rows = [_row(score, row) for score, row in scores.items()]
    show(table(["score", "n", "Pearson", "Spearman", "bias", "95% limits"], rows))
    show(plain(f"Bias is {b} minus {a}.", "dim"))
    for reason in sorted({row["reason"] for row in scores.values()} - {None}):
        show(plain(f"No correlation where {reason}.", "dim"))


def _row(score: str, row: dict[str, Any]) -> list[object]:
    correlations = [None if row[key] is None else f"{row[key]:.2f}" for key in ("pearson", "spearman")]
    limits = row["limits"] and "{:+.2f} to {:+.2f}".format(*row["limits"])
    return [score.replace("_", " "), row["n"], *correlations, f"{row['bias']:+.2f}", limits]
