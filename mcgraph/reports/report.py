"""Scores by group for some runs, or the gold's statistics where there is none."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from mcgraph.alignment import EvidenceKey
from mcgraph.collector import collector_paused
from mcgraph.reports.document import Document
from mcgraph.reports.gates import shortfalls
from mcgraph.reports.run_results import Missing
from mcgraph.reports.source import Source
from mcgraph.reports.study import Study
from mcgraph.reports.summary import summarise
from mcgraph.reports.tables.model import Table
from mcgraph.reports.tables.of_report import report_tables


class Report(Document):
    """The JSON of `mcgraph report --json`, as a dict that can also lay itself out."""

    def tables(self, sections: Sequence[str] = (), scores: Sequence[str] = ()) -> list[Table]:
        return report_tables(self, sections, scores)

    def records(self) -> list[dict[str, Any]]:
        if not self["runs"]:
            return [
                {"by": by, "group": row.get("group")} | _flat_gold(row)
                for by, rows in (("overall", [self["gold_overall"]]), (self["gold_by"], self["gold"]))
                for row in rows
            ]
        return [
            {"run": run["run"], "by": by, "group": row.get("group")} | _flat(row)
            for run in self["runs"]
            for by, rows in (("overall", [run["overall"]]), (self["by"], run["groups"]))
            for row in rows
        ]

    def shortfalls(self, thresholds: Mapping[str, float]) -> list[str]:
        """A sentence for each run and score that is worse than its threshold, or unknown."""
        return shortfalls(self, thresholds)

    def save_plots(self, folder: str | Path, format: str = "svg") -> list[Path]:
        """Draw each figure that the report has data for, as `svg`, `pdf` or `png`."""
        from mcgraph.reports.plots import save_plots

        return save_plots(self, Path(folder), format)


@collector_paused()
def build_report(
    source: Source,
    runs: str | Sequence[str] | None = None,
    *,
    by: str = "topology",
    missing: Missing = "skip",
    closed_book: str | None = None,
    gold_context: str | None = None,
    top_k: int | None = None,
    match: EvidenceKey | None = None,
    strict_order: bool = False,
    embeddings: str | None = None,
    seed: int = 0,
) -> Report:
    """Report on the named runs: all by default, and the gold alone with `runs=[]`.

    `by` is `topology`, `hops`, `delta-step` or a metadata field. `missing="zero"` scores a question without a
    rollout as an empty one. `closed_book` and `gold_context` name the runs behind ΔF1 and Golden F1. Any of
    the keywords of `AlignOptions` aligns the runs again, and `embeddings` adds soft HPS.
    """
    study = Study(
        source,
        runs,
        missing=missing,
        closed_book=closed_book,
        gold_context=gold_context,
        top_k=top_k,
        match=match,
        strict_order=strict_order,
        embeddings=embeddings,
    )
    return Report(summarise(study, by, seed))


def _flat(row: dict[str, Any]) -> dict[str, Any]:
    flat = {key: row[key] for key in ("n", "missing", "failed", "small")}
    for name, ci in row["ci"].items():
        low, high = ci or (None, None)
        flat |= {name: row[name], f"{name}_low": low, f"{name}_high": high, f"{name}_n": row["scored"][name]}
    return flat


def _flat_gold(row: dict[str, Any]) -> dict[str, Any]:
    shares = {f"{name}_share": share for name, share in row["modalities"].items()}
    return {key: row[key] for key in ("n", "mean_hops", "with_image")} | shares
