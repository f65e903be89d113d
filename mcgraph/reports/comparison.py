"""Two runs, paired on the questions that both have. Differences are B minus A."""

from collections.abc import Iterable, Sequence
from typing import Any

import numpy as np

from mcgraph.alignment import EvidenceKey
from mcgraph.collector import collector_paused
from mcgraph.errors import InputError
from mcgraph.reports.document import Document
from mcgraph.reports.gates import regressions
from mcgraph.reports.groups import SMALL_GROUP, Grouping
from mcgraph.reports.intervals import LEVEL, RESAMPLES, Bootstrap, Column, Members, Values
from mcgraph.reports.run_results import Missing, RunResults, gist
from mcgraph.reports.scores import BASELINE_SCORES, score_named
from mcgraph.reports.significance import ALPHA, holm, paired_p_values
from mcgraph.reports.source import Source
from mcgraph.reports.study import Study
from mcgraph.reports.tables.model import Table
from mcgraph.reports.tables.of_comparison import comparison_tables

Test = dict[str, Any]


class Comparison(Document):
    """The JSON of `mcgraph compare --json`, as a dict that can also lay itself out."""

    def tables(self, sections: Sequence[str] = (), scores: Sequence[str] = ()) -> list[Table]:
        return comparison_tables(self, scores)

    def records(self) -> list[dict[str, Any]]:
        return [
            {"by": by, "group": row.get("group"), "metric": name} | _flat(test)
            for by, rows in (("overall", [self]), (self["by"], self["groups"]))
            for row in rows
            for name, test in row["metrics"].items()
        ]

    def regressions(self, metrics: Iterable[str]) -> list[str]:
        """A sentence for each of these scores that is significantly worse in B, or unknown."""
        return regressions(self, metrics)


@collector_paused()
def compare_runs(
    source: Source,
    a: str,
    b: str,
    *,
    by: str = "topology",
    missing: Missing = "skip",
    rank_by: str | None = None,
    most: int = 5,
    top_k: int | None = None,
    match: EvidenceKey | None = None,
    seed: int = 0,
) -> Comparison:
    """Compare run `b` with run `a`, overall and by group. Keywords mean what they do in `build_report`.

    The `most` questions that changed most each way are listed, by the score `rank_by`: F1 where it is known.
    """
    study = Study(source, [a, b], missing=missing, top_k=top_k, match=match)
    return Comparison(_compare(study, by, seed, rank_by, most))


def _compare(study: Study, by: str, seed: int, rank_by: str | None, most: int) -> dict[str, Any]:
    a, b = study.runs[0], study.runs[-1]
    grouping = Grouping(study, by)
    if not grouping.of_gold:
        raise InputError(f"runs are paired within the gold's groups, and {grouping.by} differs by run")
    paired = a.present | b.present if study.missing == "zero" else a.present & b.present
    if not paired.any():
        raise InputError(f"{a.name} and {b.name} have no question in common, so they can't be paired")
    differences = {
        name: np.where(paired, b.scores[name].values - column.values, np.nan)
        for name, column in a.scores.items()
        if name in b.scores and name not in BASELINE_SCORES
    }
    groups = {group: members[paired[members]] for group, members in grouping.of_gold.items()}
    groups = {group: members for group, members in groups.items() if len(members)}
    subsets = [np.flatnonzero(paired), *groups.values()]
    bootstrap = Bootstrap(len(study.gold), seed)
    overall, *by_group = tests = [_describe(a, b, differences, members, bootstrap) for members in subsets]
    _add_p_values(tests, differences, subsets, seed)
    rank_by = _ranking_score(rank_by, overall)
    changes = _changes(study, a, b, rank_by, differences[rank_by])
    return {
        "a": a.name,
        "b": b.name,
        "n": len(subsets[0]),
        "only_a": int((a.present & ~b.present).sum()),
        "only_b": int((b.present & ~a.present).sum()),
        "missing": study.missing,
        "alignment": study.overrides,
        "evidence_keys": [a.evidence_key, b.evidence_key],
        "intervals": {"level": LEVEL, "resamples": RESAMPLES, "seed": seed},
        "metrics": overall,
        "by": grouping.by,
        "groups": [
            {"group": group, "n": len(members), "small": len(members) < SMALL_GROUP, "metrics": metrics}
            for (group, members), metrics in zip(groups.items(), by_group, strict=True)
        ],
        "ranked_by": rank_by,
        "improved": [change for gain, change in sorted(changes, key=lambda c: -c[0])[:most] if gain > 0],
        "broken": [change for gain, change in sorted(changes, key=lambda c: c[0])[:most] if gain < 0],
    }


def _describe(
    a: RunResults, b: RunResults, differences: dict[str, Values], members: Members, bootstrap: Bootstrap
) -> dict[str, Test]:
    columns = [Column(values, score_named(name).difference.limits) for name, values in differences.items()]
    estimates = bootstrap.estimate(columns, members)
    tests = {}
    for (name, values), (diff, ci, n) in zip(differences.items(), estimates, strict=True):
        both = members[np.isfinite(values[members])]
        mean_a, mean_b = (float(run.scores[name].values[both].mean()) if n else None for run in (a, b))
        tests[name] = {
            "a": mean_a,
            "b": mean_b,
            "diff": diff,
            "ci": ci,
            "n": n,
            **dict.fromkeys(("p", "p_adjusted", "significant")),
            "unknown": _why_unpaired(a, b, name, members) if n < len(members) else None,
        }
    return tests


def _why_unpaired(a: RunResults, b: RunResults, score: str, members: Members) -> str:
    of_a, of_b = (run.why_unknown(score, members) for run in (a, b))
    if gist(of_a or "") == gist(of_b or ""):
        return of_a or "a run has no such score"
    return "; ".join(f"in {run.name}, {reason}" for run, reason in ((a, of_a), (b, of_b)) if reason)


def _add_p_values(
    tests: list[dict[str, Test]], differences: dict[str, Values], subsets: list[Members], seed: int
) -> None:
    """The overall tests are corrected among themselves, and a group's among all the tests."""
    known, columns = [], []
    for metrics, members in zip(tests, subsets, strict=True):
        for name, test in metrics.items():
            if test["n"]:
                known.append(test)
                columns.append(np.zeros_like(differences[name]))
                columns[-1][members] = differences[name][members]
    if not known:
        return
    p_values = paired_p_values(columns, seed)
    overall = sum(bool(test["n"]) for test in tests[0].values())
    adjusted = holm(p_values[:overall]) + holm(p_values)[overall:]
    for test, p, p_adjusted in zip(known, p_values, adjusted, strict=True):
        test |= {"p": p, "p_adjusted": p_adjusted, "significant": p_adjusted < ALPHA}


def _ranking_score(wanted: str | None, tests: dict[str, Test]) -> str:
    if wanted is None:
        return next((name for name in ("f1", "hps", "support", "rd") if tests[name]["n"]), "f1")
    if wanted not in tests or not score_named(wanted).better:
        choices = ", ".join(name for name in tests if score_named(name).better)
        raise InputError(f"questions can't be ranked by {wanted!r}; choose from {choices}")
    return wanted


def _changes(
    study: Study, a: RunResults, b: RunResults, score: str, differences: Values
) -> list[tuple[float, dict[str, Any]]]:
    """Each question whose score changed, with its gain."""
    direction = 1 if score_named(score).better == "higher" else -1
    return [
        (
            direction * float(differences[index]),
            {
                "id": study.gold[index].name,
                "question": study.gold[index].question,
                "a": float(a.scores[score].values[index]),
                "b": float(b.scores[score].values[index]),
                "diff": float(differences[index]),
            },
        )
        for index in np.flatnonzero(np.nan_to_num(differences)).tolist()
    ]


def _flat(test: Test) -> dict[str, Any]:
    low, high = test["ci"] or (None, None)
    figures = {key: test[key] for key in ("n", "a", "b", "diff")}
    return figures | {"low": low, "high": high} | {key: test[key] for key in ("p", "p_adjusted")}
