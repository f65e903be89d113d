"""A study's figures, as the JSON that `mcgraph report --json` prints."""

from collections import Counter
from typing import Any

import numpy as np

from mcgraph.reports.breakdowns import breakdowns
from mcgraph.reports.groups import SMALL_GROUP, Grouping, Groups
from mcgraph.reports.intervals import LEVEL, RESAMPLES, Bootstrap, Column, Members
from mcgraph.reports.run_results import RunResults
from mcgraph.reports.scores import SCORES
from mcgraph.reports.study import Study
from mcgraph.topology import label_conflict, topology_of

Row = dict[str, Any]


def summarise(study: Study, by: str, seed: int) -> dict[str, Any]:
    grouping = Grouping(study, by)
    bootstrap = Bootstrap(len(study.gold), seed)
    everyone = np.arange(len(study.gold))
    gold_grouping = grouping if grouping.of_gold else Grouping(study, "topology")
    overall = _rows(study.runs, everyone, bootstrap)
    groups = group_rows(study, grouping, bootstrap)
    return {
        "by": grouping.by,
        "missing": study.missing,
        "alignment": study.overrides,
        "intervals": {"level": LEVEL, "resamples": RESAMPLES, "seed": seed},
        "gold_by": gold_grouping.by,
        "gold_overall": _gold_row(study, everyone, bootstrap),
        "gold": [
            {"group": group} | _gold_row(study, members, bootstrap)
            for group, members in (gold_grouping.of_gold or {}).items()
        ],
        "label_conflicts": None if study.runs else _label_conflicts(study),
        "runs": [
            {
                "run": run.name,
                "evidence_key": run.evidence_key,
                "baselines": run.baselines,
                "overall": overall[index],
                "groups": groups[index],
                **breakdowns(study, run, bootstrap),
            }
            for index, run in enumerate(study.runs)
        ],
    }


def group_rows(study: Study, grouping: Grouping, bootstrap: Bootstrap) -> list[list[Row]]:
    """For each run, a row for each group."""

    def of_runs(runs: list[RunResults], groups: Groups) -> list[list[Row]]:
        rows = {group: _rows(runs, members, bootstrap) for group, members in groups.items()}
        return [[{"group": group} | rows[group][index] for group in groups] for index in range(len(runs))]

    if grouping.of_gold:
        return of_runs(study.runs, grouping.of_gold)
    return [of_runs([run], grouping.of_run(index))[0] for index, run in enumerate(study.runs)]


def _rows(runs: list[RunResults], members: Members, bootstrap: Bootstrap) -> list[Row]:
    estimates = iter(bootstrap.estimate([column for run in runs for column in run.scores.values()], members))
    rows = []
    for run in runs:
        n = int(run.present[members].sum())
        scores = dict(zip(run.scores, estimates, strict=False))
        counted = len(members) if run.missing == "zero" else n
        rows.append(
            {
                "n": n,
                "missing": len(members) - n,
                "failed": int(run.failed[members].sum()),
                "unfinished": int(run.unfinished[members].sum()),
                "small": counted < SMALL_GROUP,
                **dict.fromkeys(SCORES),
                **{name: estimate.mean for name, estimate in scores.items()},
                "ci": {name: estimate.ci for name, estimate in scores.items()},
                "scored": {name: estimate.scored for name, estimate in scores.items()},
                "unknown": {
                    name: run.why_unknown(name, members) or "the run has no such score for these questions"
                    for name, estimate in scores.items()
                    if estimate.scored < max(counted, 1)
                },
            }
        )
    return rows


def _gold_row(study: Study, members: Members, bootstrap: Bootstrap) -> Row:
    lengths = np.where(study.lengths, study.lengths, np.nan)
    [hops] = bootstrap.estimate([Column(lengths, (1, np.inf))], members)
    steps = Counter(
        steps[hop - 1].modality
        for index in members.tolist()
        if (steps := study.gold[index].steps)
        for hop in study.hops[index]
    )
    modalities: Counter[str] = Counter()
    for names, count in steps.items():
        for name in filter(None, map(str.strip, (names or "").split(","))):
            modalities[name] += count
    return {
        "n": len(members),
        "mean_hops": hops.mean,
        "ci": {"mean_hops": hops.ci},
        "modalities": {name: count / modalities.total() for name, count in sorted(modalities.items())},
        "with_image": sum(bool(study.gold[index].images) for index in members.tolist()),
    }


def _label_conflicts(study: Study) -> list[Row]:
    return [
        {"id": chain.name, "label": topology_of(chain).value, "reason": reason}
        for chain in study.gold
        if (reason := label_conflict(chain))
    ]
