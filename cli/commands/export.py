from __future__ import annotations

from collections.abc import Iterable

import click

import mcgraph
from mcgraph.cli.options import json_option, store_options
from mcgraph.cli.terminal import json_text, note, terminal_safe_json
from mcgraph.drawing import FORMATS as DRAWINGS
from mcgraph.drawing import draw
from mcgraph.files import replacing


@click.command("export")
@click.argument("question", metavar="[ID]", required=False)
@click.option("--run", metavar="NAME", help="Write this run, and not the gold.")
@click.option(
    "--format",
    type=click.Choice(["native", *DRAWINGS], case_sensitive=False),
    default="native",
    show_default=True,
    help="A drawing is of one question: its gold chain or, with --run, its alignment.",
)
@click.option("-o", "--output", type=click.Path(), help="Write here, and not to standard output.")
@json_option
@store_options
def command(
    db: mcgraph.Database,
    question: str | None,
    run: str | None,
    format: str,
    output: str | None,
    as_json: bool,
) -> None:
    """Write the gold or a run as native JSON Lines, or draw one question.

    \b
      mcgraph export --run qwen -o qwen.jsonl
      mcgraph export q1 --run qwen --format svg -o q1.svg
    """
    if format in DRAWINGS:
        if not question:
            raise click.UsageError(
                f"--format {format} draws one question: mcgraph export ID --format {format}"
            )
        _write([draw(db.align(question, run) if run else db.chain(question), format).rstrip("\n")], output)
        return
    chains = [db.chain(question, run)] if question else db.rollouts(run) if run else db.gold()
    if as_json:
        _write(
            [json_text([chain.model_dump(mode="json", exclude_defaults=True) for chain in chains])], output
        )
    else:
        _write((terminal_safe_json(chain.to_json()) for chain in chains), output)


def _write(lines: Iterable[str], output: str | None) -> None:
    if output in (None, "-"):
        for line in lines:
            click.echo(line.encode())
        return
    with replacing(output) as draft, draft.open("w", encoding="utf-8") as file:
        file.writelines(f"{line}\n" for line in lines)
    note(f"Wrote {output}")
