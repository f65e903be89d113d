"""A report's score tables, and the choice of which tables to show."""

from collections.abc import Mapping, Sequence
from typing import Any

from mcgraph.errors import InputError
from mcgraph.reports.groups import by_label, group_label, in_order
from mcgraph.reports.run_results import gist
from mcgraph.reports.scores import BASELINE_SCORES, JUDGE_MARKS, SCORES, Score, score_named
from mcgraph.reports.tables.model import (
    Cell,
    Row,
    Table,
    count,
    listed,
    mark_best,
    plural,
    unknown_note,
)
from mcgraph.reports.tables.of_breakdowns import BREAKDOWNS, breakdown_table

SECTIONS = ("gold", "hops", "modality", "errors", "top-k", "all")

Json = Mapping[str, Any]


def report_tables(report: Json, sections: Sequence[str] = (), scores: Sequence[str] = ()) -> list[Table]:
    if unknown := [section for section in sections if section not in SECTIONS]:
        raise InputError(f"there is no section {unknown[0]!r}; choose from {', '.join(SECTIONS)}")
    if not report["runs"]:
        return [table for table in (gold_table(report), _conflicts_table(report)) if table.rows]
    wanted = {"soft", *(SECTIONS if "all" in sections else sections)}
    overall, groups = overall_table(report, scores), group_table(report, scores)
    if not is_divided(report):
        only = group_label(report["by"], report["runs"][0]["groups"][0]["group"])
        overall.notes.append(f"By {by_label(report['by'])}, every question is in one group: {only}.")
    tables = [
        *([gold_table(report)] if "gold" in wanted else []),
        overall,
        *([groups] if is_divided(report) else []),
        *judge_tables(report),
        *(breakdown_table(report, name) for name, its in BREAKDOWNS.items() if its.section in wanted),
    ]
    return [table for table in tables if table.rows]


def overall_table(report: Json, scores: Sequence[str] = ()) -> Table:
    names = list(scores) or [name for name in main_scores(report) if name != "delta_step"]
    rows = _score_rows(report, [(run["run"], run["overall"]) for run in report["runs"]], names)
    notes = [*_evidence_notes(report), *_unknown_notes(report, names), *_run_notes(report)]
    table = Table("scores", "Scores, with 95% intervals", _headers("Run", names), rows, notes, counts=2)
    table.mark_small([run["overall"]["small"] for run in report["runs"]])
    return table


def group_table(report: Json, scores: Sequence[str] = ()) -> Table:
    by, runs = report["by"], report["runs"]
    names = list(scores) or headline_scores(report)
    by_run = {run["run"]: {row["group"]: row for row in run["groups"]} for run in runs}
    rows, small = [], []
    for group in in_order(group for groups in by_run.values() for group in groups):
        of_runs = [(run, groups[group]) for run, groups in by_run.items() if group in groups]
        block = _score_rows(report, of_runs, names, by=by, group=group_label(by, group))
        for row in block:
            if len(runs) == 1:
                row.label = group_label(by, group)
            else:
                row.heading = group_label(by, group)
        rows += block
        small += [figures["small"] for _, figures in of_runs]
    table = Table("groups", f"By {by_label(by)}", _headers("", names), rows, counts=2)
    table.mark_small(small)
    return table


def score_by_group(report: Json, name: str) -> Table:
    """One score, with a row for each group and a column for each run."""
    by = report["by"]
    by_run = {run["run"]: {row["group"]: row for row in run["groups"]} for run in report["runs"]}
    rows, small = [], []
    for group in in_order(group for groups in by_run.values() for group in groups):
        label = group_label(by, group)
        cells = []
        for run, groups in by_run.items():
            if not (figures := groups.get(group)):
                cells.append(Cell.of(score_named(name), None))
                continue
            cell = score_cell(report, run, figures, name, by=by, group=label)
            absent = f", {figures['missing']:,} missing" * bool(figures["missing"])
            cell.detail = (cell.detail or f"n={figures['n']:,}") + absent
            cells.append(cell)
        mark_best(cells)
        rows.append(Row(label, cells))
        small.append(any(groups[group]["small"] for groups in by_run.values() if group in groups))
    title = f"{score_named(name).label} by {by_label(by)}"
    table = Table(f"{name}-by-{by}", title, ["", *by_run], rows)
    table.mark_small(small)
    return table


def judge_tables(report: Json) -> list[Table]:
    tables: list[Table] = []
    for judge in [name.removeprefix("judge@") for name in _held(report) if name.startswith("judge@")]:
        judged = [
            (run["run"], run["overall"]) for run in report["runs"] if f"judge@{judge}" in run["overall"]
        ]
        marks = [mark for mark in JUDGE_MARKS if mark != "judge"]
        rows = _score_rows(report, judged, [f"{mark}@{judge}" for mark in marks])
        headers = ["Run", "n", "Missing", *(JUDGE_MARKS[mark].label for mark in marks)]
        tables.append(
            Table(f"judge-{len(tables) + 1}", f"Judged by {judge}, 0 to 5", headers, rows, counts=2)
        )
    return tables


def gold_table(report: Json) -> Table:
    by, overall = report["gold_by"], report["gold_overall"]
    hops, share = Score("Hops", better=None, percent=False), Score("Share", better=None)

    def row(label: str, figures: Json, **questions: str) -> Row:
        cells = [
            count(figures["n"], questions=questions),
            Cell.of(share, figures["n"] / overall["n"]),
            Cell.of(hops, figures["mean_hops"]),
            *(Cell.of(share, figures["modalities"].get(name, 0)) for name in overall["modalities"]),
            count(figures["with_image"]),
        ]
        return Row(label, cells)

    labels = [group_label(by, figures["group"]) for figures in report["gold"]]
    rows = [row(label, its, by=by, group=label) for label, its in zip(labels, report["gold"], strict=True)]
    steps = [f"{name.capitalize()} steps" for name in overall["modalities"]]
    headers = ["", "n", "Share", "Hops", *steps, "With image"]
    return Table("gold", f"Gold chains by {by}", headers, [*rows, row("All", overall)], counts=1)


def is_divided(report: Json) -> bool:
    """Whether the groups say anything that the overall row doesn't."""
    return len({row["group"] for run in report["runs"] for row in run["groups"]}) > 1


def main_scores(report: Json) -> list[str]:
    """All that the report holds but the judges' separate marks."""
    return [name for name in _held(report) if name in SCORES or name.startswith("judge@")]


def headline_scores(report: Json) -> list[str]:
    """The paper's scores that some run has. Support stands beside HPS where a run has only that."""
    overall = [run["overall"] for run in report["runs"]]
    needs_support = any(row["hps"] is None and row["support"] is not None for row in overall)
    names = [
        "hps",
        *["support"] * needs_support,
        *["rd"] * (report["by"] != "delta-step"),
        "f1",
        *BASELINE_SCORES,
    ]
    names += [name for name in _held(report) if name.startswith("judge@")]
    return [name for name in names if any(row.get(name) is not None for row in overall)]


def score_cell(report: Json, run: str, figures: Json, name: str, **questions: str) -> Cell:
    scored = figures["scored"].get(name, 0)
    counted = figures["n"] + (figures["missing"] if report["missing"] == "zero" else 0)
    return Cell.of(
        score_named(name),
        figures.get(name),
        figures["ci"].get(name),
        detail=f"{scored:,} of {counted:,}" if 0 < scored < counted else "",
        questions={"run": run, "sort": name, **questions},
    )


def _held(report: Json) -> list[str]:
    names = {name: None for run in report["runs"] for name in run["overall"]["scored"]}
    return [name for name in SCORES if name in names] + [name for name in names if name not in SCORES]


def _headers(first: str, names: Sequence[str]) -> list[str]:
    return [first, "n", "Missing", *(score_named(name).label for name in names)]


def _score_rows(
    report: Json, of_runs: list[tuple[str, Json]], names: Sequence[str], **group: str
) -> list[Row]:
    rows = [
        Row(
            run,
            [
                count(figures["n"], questions={"run": run, **group}),
                count(figures["missing"], questions={"run": run, "status": "missing", **group}),
                *(score_cell(report, run, figures, name, **group) for name in names),
            ],
        )
        for run, figures in of_runs
    ]
    for rivals in zip(*(row.cells for row in rows), strict=True):
        mark_best(rivals)
    return rows


def _evidence_notes(report: Json) -> list[str]:
    runs_by_key: dict[str, list[str]] = {}
    for run in report["runs"]:
        if run["evidence_key"]:
            runs_by_key.setdefault(run["evidence_key"], []).append(run["run"])
    top_k = report["alignment"].get("top_k")
    within = f", in each step's first {plural(top_k, 'result')}" if top_k else ""
    return [
        f"Evidence was compared by {key}{within}{_whose(runs, report, ' for {}')}."
        for key, runs in runs_by_key.items()
    ]


def _unknown_notes(report: Json, names: Sequence[str]) -> list[str]:
    """One sentence for each reason, however many scores and runs it holds for."""
    notes: dict[str, tuple[str, list[str]]] = {}
    for run in report["runs"]:
        row = run["overall"]
        labels: dict[tuple[str, str], list[str]] = {}
        for name in (name for name in names if name in row["unknown"]):
            detail = score_cell(report, run["run"], row, name).detail
            labels.setdefault((detail, row["unknown"][name]), []).append(score_named(name).label)
        for (detail, reason), scores in labels.items():
            note = unknown_note(scores, detail, reason)
            notes.setdefault(unknown_note(scores, detail, gist(reason)), (note, []))[1].append(run["run"])
    return [_whose(runs, report, "{}: ") + note for note, runs in notes.values()]


def _run_notes(report: Json) -> list[str]:
    notes = []
    for run in report["runs"]:
        whose = _whose([run["run"]], report, "{}: ")
        if unfinished := run["overall"]["unfinished"]:
            notes.append(f"{whose}{plural(unfinished, 'rollout')} ended unfinished, scored as logged.")
        if closed_book := run["baselines"].get("closed_book"):
            notes.append(f"{whose}ΔF1 is against {closed_book}.")
        if gold_context := run["baselines"].get("gold_context"):
            notes.append(f"{whose}Golden F1 is from {gold_context}.")
    if report["missing"] == "zero":
        notes.append("A missing rollout is scored as one with no steps and no answer.")
    return notes


def _whose(runs: list[str], report: Json, wording: str) -> str:
    return "" if len(runs) == len(report["runs"]) else wording.format(listed(runs))


def _conflicts_table(report: Json) -> Table:
    rows = [Row(conflict["id"], [Cell(conflict["reason"])]) for conflict in report["label_conflicts"]]
    return Table("label-conflicts", "Labels that contradict their chain", ["Id", "Why"], rows, prose=True)
