"""A comparison's tables."""

from collections.abc import Mapping, Sequence
from itertools import product
from textwrap import shorten
from typing import Any

from mcgraph.errors import InputError
from mcgraph.reports.groups import group_label
from mcgraph.reports.scores import SCORES, score_named
from mcgraph.reports.tables.model import Cell, Row, Table, count, plural, unknown_note

Json = Mapping[str, Any]

_HEADERS = ["", "n", "A", "B", "B − A", "Adj. p", "B is"]


def comparison_tables(comparison: Json, scores: Sequence[str] = ()) -> list[Table]:
    tables = [
        _overall_table(comparison, scores),
        _group_table(comparison, scores),
        _changes_table(comparison, "improved"),
        _changes_table(comparison, "broken"),
    ]
    return [table for table in tables if table.rows or table.notes]


def _overall_table(comparison: Json, scores: Sequence[str]) -> Table:
    tests = _chosen(comparison, scores or [n for n in comparison["metrics"] if n in SCORES or "judge@" in n])
    rows = [Row(score_named(name).label, _cells(name, test)) for name, test in tests.items() if test["n"]]
    notes = ["95% intervals. Paired permutation tests; p is adjusted by Holm's method."]
    labels: dict[tuple[str, str], list[str]] = {}
    for name, test in tests.items():
        if test["unknown"]:
            scored = f"{test['n']:,} of {comparison['n']:,}" * bool(test["n"])
            labels.setdefault((scored, test["unknown"]), []).append(score_named(name).label)
    notes += [unknown_note(names, scored, reason) for (scored, reason), names in labels.items()]
    key_a, key_b = comparison["evidence_keys"]
    if key_a and key_b:
        keys = key_a if key_a == key_b else f"{key_a} in A and by {key_b} in B"
        notes.append(f"Evidence was compared by {keys}.")
    fate = "scored as empty in the other" if comparison["missing"] == "zero" else "left out"
    notes += [
        f"Only {comparison[run]} has {plural(only, 'question')}, {fate}."
        for run in "ab"
        if (only := comparison[f"only_{run}"])
    ]
    title = f"{comparison['b']} (B) against {comparison['a']} (A), on {plural(comparison['n'], 'question')}"
    return Table("comparison", title, _HEADERS, rows, notes, counts=1)


def _group_table(comparison: Json, scores: Sequence[str]) -> Table:
    by, groups, overall = comparison["by"], comparison["groups"], comparison["metrics"]
    usual = ["hps" if overall["hps"]["n"] else "support", "rd", "f1"]
    names = [name for name, test in _chosen(comparison, scores or usual).items() if test["n"]]
    shown = list(product(names, groups)) if len(groups) > 1 else []
    rows = [
        Row(group_label(by, group["group"]), _cells(name, group["metrics"][name]), score_named(name).label)
        for name, group in shown
    ]
    table = Table("comparison-groups", f"By {by}", _HEADERS, rows, counts=1)
    table.mark_small([group["small"] for _, group in shown])
    return table


def _changes_table(comparison: Json, kind: str) -> Table:
    score = score_named(comparison["ranked_by"])
    rows = [
        Row(
            change["id"],
            [
                Cell.of(score, change["a"]),
                Cell.of(score, change["b"]),
                Cell(shorten(change["question"] or "", 140, placeholder="…")),
            ],
        )
        for change in comparison[kind]
    ]
    return Table(kind, f"Most {kind}, by {score.label}", ["Id", "A", "B", "Question"], rows, prose=True)


def _chosen(comparison: Json, names: Sequence[str]) -> dict[str, Json]:
    if absent := [name for name in names if name not in comparison["metrics"]]:
        raise InputError(f"{absent[0]} wasn't compared; choose from {', '.join(comparison['metrics'])}")
    return {name: comparison["metrics"][name] for name in names}


def _cells(name: str, test: Json) -> list[Cell]:
    score, p = score_named(name), test["p_adjusted"]
    verdict = ""
    if test["significant"]:
        way = "higher" if test["diff"] > 0 else "lower"
        verdict = way if not score.better else "better" if way == score.better else "worse"
    return [
        count(test["n"]),
        Cell.of(score, test["a"]),
        Cell.of(score, test["b"]),
        Cell.of(score.difference, test["diff"], test["ci"], bold=bool(verdict)),
        Cell("–" if p is None else "<0.001" if p < 0.001 else f"{p:.3f}"),
        Cell(verdict, bold=True),
    ]
