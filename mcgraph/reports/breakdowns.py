"""Where a run goes wrong: rates by hop, modality, error type, root cause, top-k and τ."""

from collections import Counter
from collections.abc import Iterator
from typing import Any

import numpy as np

from mcgraph.alignment.alignment import TOP_KS
from mcgraph.diagnosis import ERROR_TYPES
from mcgraph.reports.intervals import Bootstrap, Column
from mcgraph.reports.source import Result
from mcgraph.reports.study import RunResults, Study

LAST_HOP_SHOWN = 12
UNEXPLAINED = "unexplained"

Rates = Iterator[tuple[dict[str, Any], Column]]
"""What each rate is of, and its value for each question."""


def breakdowns(study: Study, run: RunResults, bootstrap: Bootstrap) -> dict[str, list[dict[str, Any]]]:
    """For each breakdown, entries with a `rate`, its `ci`, and the `n` questions that it rests on."""
    parts = {
        "hit_by_hop": list(_hit_by_hop(study, run)),
        "modality_coverage": list(_modality_coverage(study, run)),
        "errors": list(_error_rates(run)),
        "root_causes": list(_root_causes(run)),
        "hps_by_top_k": list(_hps_by_top_k(run)),
        "soft_hps": [({"tau": tau}, column) for tau, column in run.soft_hps.items()],
    }
    estimates = iter(bootstrap.estimate([column for rates in parts.values() for _, column in rates]))
    return {
        name: [
            subject | {"rate": rate, "ci": ci, "n": n}
            for (subject, _), (rate, ci, n) in zip(rates, estimates, strict=False)
        ]
        for name, rates in parts.items()
    }


def _hit_by_hop(study: Study, run: RunResults) -> Rates:
    missed = [result["missed"] if result else None for result in run.results]
    lengths = np.array([len(hops) for hops in study.hops])
    for index in range(min(lengths.max(), LAST_HOP_SHOWN)):
        hit = run.values(
            None if misses is None or index >= len(hops) else hops[index] not in misses
            for hops, misses in zip(study.hops, missed, strict=True)
        )
        yield {"hop": index + 1}, Column(np.where(lengths > index, hit, np.nan))


def _modality_coverage(study: Study, run: RunResults) -> Rates:
    steps = [(result and result["modality_steps"]) or {} for result in run.results]
    if not any(steps):
        return
    if run.missing == "zero":
        for index in np.flatnonzero(~run.present).tolist():
            gold = study.gold[index].steps or []
            wanted = Counter(name for hop in study.hops[index] for name in gold[hop - 1].modalities)
            steps[index] = {name: (count, 0) for name, count in wanted.items()}
    has_image = np.array([bool(chain.images) for chain in study.gold])
    for modality in sorted({name for counts in steps for name in counts}):
        in_gold, made = np.array([counts.get(modality, (np.nan, np.nan)) for counts in steps]).T
        for input_image in (True, False):
            covered = np.where(has_image == input_image, np.minimum(in_gold, made) / in_gold, np.nan)
            if not np.isnan(covered).all():
                yield {"modality": modality, "input_image": input_image}, Column(covered, weights=in_gold)


def _error_rates(run: RunResults) -> Rates:
    for error in ERROR_TYPES:
        has = np.array([result and result["errors"][error] for result in run.results], dtype=float)
        unknown = run.present & np.isnan(has)
        subject = {"type": error, "count": int(np.nansum(has)), "unknown": int(unknown.sum())}
        yield subject, Column(has if np.isnan(has).all() else np.where(unknown, 0.0, has))


def _root_causes(run: RunResults) -> Rates:
    causes = np.array([(result and cause_of(result)) or "" for result in run.results])
    for error in ERROR_TYPES:
        told = any(result and result["errors"][error] is not None for result in run.results)
        subject = {"type": error, "count": int((causes == error).sum())}
        yield subject, Column(np.where(run.present & told, causes == error, np.nan))
    if unexplained := int((causes == UNEXPLAINED).sum()):
        yield (
            {"type": None, "count": unexplained},
            Column(np.where(run.present, causes == UNEXPLAINED, np.nan)),
        )


def cause_of(result: Result) -> str | None:
    """The root cause's type, or `UNEXPLAINED` where a hop went wrong and the log doesn't tell how."""
    return result["root_cause"] or (UNEXPLAINED if result["first_failure"] else None)


def _hps_by_top_k(run: RunResults) -> Rates:
    for k in TOP_KS:
        yield {"top_k": k}, Column(run.values(r and r["hps_by_top_k"][str(k)] for r in run.results))
