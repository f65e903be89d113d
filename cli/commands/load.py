from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import click

import mcgraph
from mcgraph.cli.options import json_option, match_option, store_options, strict_order_option, top_k_option
from mcgraph.cli.reading import describe, reading_options
from mcgraph.cli.terminal import note, progress_bar, show, show_json
from mcgraph.loaders.corpus import fill_evidence
from mcgraph.loaders.reader import Reader
from mcgraph.store.loading import LoadSummary
from mcgraph.store.parts import RunInfo


@click.command("load")
@click.argument("files", metavar="FILE...", nargs=-1, required=True)
@click.option("--run", metavar="NAME", help="Load the files as this run's rollouts, and not as gold.")
@click.option("--replace", is_flag=True, help="Make the files the whole run, or the whole gold.")
@reading_options
@match_option
@top_k_option
@strict_order_option
@click.option("--embeddings", metavar="MODEL", help="Compare wording with this sentence-embedding model.")
@json_option
@store_options
def command(
    db: mcgraph.Database,
    reader: Reader,
    files: Sequence[str],
    run: str | None,
    replace: bool,
    as_json: bool,
    **options: Any,
) -> None:
    """Load gold chains or, with --run, an agent's rollouts. All or nothing.

    FILE is a file, a folder, a glob, or - for standard input. Rollouts are aligned as they load, and the
    run keeps --match, --top-k, --strict-order and --embeddings for every later command.
    """
    if run is None and any(options.values()):
        raise click.UsageError("--match, --top-k, --strict-order and --embeddings go with --run")
    with progress_bar() as progress:
        reading = reader.read(files, run is not None, progress)
        if run is None:
            summary = db.load_gold(reading.chains, replace=replace, progress=progress)
        else:
            summary = db.load_run(run, reading.chains, replace=replace, progress=progress, **options)
            if reader.corpus and fill_evidence(gold := db.gold(), reader.corpus, progress):
                db.load_gold(gold, replace=True, progress=progress)
                note("The stored gold's evidence now has its titles and texts from the corpus.")
    info = db.run(run) if run else None
    for line in describe(reading):
        note(line)
    if not as_json:
        show(*_outcome(summary, info, db.dataset))
        return
    show_json(
        {
            "loaded": summary.loaded,
            "unmatched": summary.unmatched,
            "unmatched_ids": summary.unmatched_ids,
            "unchanged": summary.unchanged,
            "missing": summary.missing,
            "unfinished": sum(chain.unfinished for chain in reading.chains),
            "skipped": reading.skipped,
            "formats": list(reading.formats),
            "dataset": db.dataset,
            "run": run,
            "evidence_key": info and info.evidence_key,
            "evidence_reason": info and info.evidence_reason,
        }
    )


def _outcome(summary: LoadSummary, run: RunInfo | None, dataset: str) -> list[str]:
    known = f" ({summary.unchanged:,} already there)" if summary.unchanged else ""
    if run is None:
        return [f"Loaded {summary.loaded:,}{known} as gold into dataset {dataset}."]
    lines = [f"Loaded {summary.loaded:,}{known} into run {run.name}."]
    if summary.unmatched or summary.missing:
        lines.append(
            f"Rollouts with no gold question: {summary.unmatched:,}. "
            f"Gold questions with no rollout: {summary.missing:,}."
        )
    if run.evidence_key:
        return [*lines, f"Evidence is compared by {run.evidence_key}."]
    return [*lines, f"HPS is unknown: {run.evidence_reason}."]
