"""Where a run goes wrong: rates by hop, modality, error type, root cause, top-k and τ."""

from collections import Counter
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from mcgraph.alignment.alignment import TOP_KS
from mcgraph.diagnosis import ERROR_TYPES
from mcgraph.reports.intervals import Bootstrap, Column, Values
from mcgraph.reports.source import Result
from mcgraph.reports.study import RunResults, Study

LAST_HOP_SHOWN = 12
UNEXPLAINED = "unexplained"

Rates = Iterator[tuple[dict[str, Any], Column]]
"""What each rate is of, and its value for each question."""


def breakdowns(study: Study, run: RunResults, bootstrap: Bootstrap) -> dict[str, list[dict[str, Any]]]:
    """For each breakdown, entries with a `rate`, its `ci`, and the `n` questions that it rests on."""
    errors: dict[str, Values] = {
        error: np.array([result and result["errors"][error] for result in run.results], dtype=float)
        for error in ERROR_TYPES
    }
    parts = {
        "hit_by_hop": list(_by_hop(study, run, _was_hit)),
        "first_failures": list(_by_hop(study, run, _failed_first)),
        "modality_coverage": list(_modality_coverage(study, run)),
        "errors": list(_error_rates(run, errors)),
        "root_causes": list(_root_causes(run, errors)),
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


def _by_hop(study: Study, run: RunResults, outcome: Callable[[Result, int], bool | None]) -> Rates:
    """For each hop position, an outcome over the questions whose gold has so many hops."""
    lengths = np.array([len(hops) for hops in study.hops])
    for index in range(min(lengths.max(), LAST_HOP_SHOWN)):
        outcomes = [
            outcome(result, hops[index]) if result and index < len(hops) else None
            for hops, result in zip(study.hops, run.results, strict=True)
        ]
        values = run.values(outcomes) if outcome is _was_hit else np.array(outcomes, dtype=float)
        yield {"hop": index + 1}, Column(np.where(lengths > index, values, np.nan))


def _was_hit(result: Result, hop: int) -> bool | None:
    if result["missed"] is None:
        return None
    if hop in result["missed"]:
        return False
    return True if result["evidence_key"] or hop in result["recovered"] else None


def _failed_first(result: Result, hop: int) -> bool | None:
    if result["first_failure"] is None and result["missed"] is None and not result["pairs"]:
        return None
    return bool(result["first_failure"] == hop)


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


def _error_rates(run: RunResults, errors: dict[str, Values]) -> Rates:
    for error, has in errors.items():
        yield _share_of_rollouts(run, error, has)


def _root_causes(run: RunResults, errors: dict[str, Values]) -> Rates:
    causes = np.array([(result and cause_of(result)) or "" for result in run.results])
    for error, has in errors.items():
        another_is_known = (causes != "") & (causes != UNEXPLAINED) & ~np.isnan(has).all()
        yield _share_of_rollouts(
            run, error, np.where(np.isnan(has) & ~another_is_known, np.nan, causes == error)
        )
    if (causes == UNEXPLAINED).any():
        yield _share_of_rollouts(run, None, np.where(run.present, causes == UNEXPLAINED, np.nan))


def _share_of_rollouts(run: RunResults, error: str | None, has: Values) -> tuple[dict[str, Any], Column]:
    """As `diagnose` has it: of all rollouts, with the number unknown, and unknown only where all are."""
    unknown = run.present & np.isnan(has)
    reason = error and run.why_unknown(error, np.flatnonzero(unknown).tolist())
    subject = {"type": error, "count": int(np.nansum(has)), "unknown": int(unknown.sum()), "reason": reason}
    return subject, Column(has if np.isnan(has).all() else np.where(unknown, 0.0, has))


def cause_of(result: Result) -> str | None:
    """The root cause's type, or `UNEXPLAINED` where a hop went wrong and the log doesn't tell how."""
    return result["root_cause"] or (UNEXPLAINED if result["first_failure"] else None)


def _hps_by_top_k(run: RunResults) -> Rates:
    for k in TOP_KS:
        yield {"top_k": k}, Column(run.values(r and r["hps_by_top_k"][str(k)] for r in run.results))
