"""Where a run goes wrong: rates by hop, modality, error type, root cause, top-k and τ."""

from collections import Counter
from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgraph.alignment.alignment import TOP_KS
from mcgraph.diagnosis import ERROR_TYPES
from mcgraph.reports.intervals import Bootstrap, Column, Values
from mcgraph.reports.run_results import RunResults
from mcgraph.reports.study import Study

UNEXPLAINED = "unexplained"

Rates = Iterator[tuple[dict[str, Any], Column]]
"""What each rate is of, and its value for each question."""


def breakdowns(study: Study, run: RunResults, bootstrap: Bootstrap) -> dict[str, list[dict[str, Any]]]:
    """For each breakdown, entries with a `rate`, its `ci`, and the `n` questions that it rests on."""
    errors = {error: np.array(has, dtype=float) for error, has in run.nested("errors", ERROR_TYPES).items()}
    parts = {
        "hit_by_hop": list(_hit_by_hop(study, run)),
        "first_failures": list(_first_failures(study, run)),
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


def _hit_by_hop(study: Study, run: RunResults) -> Rates:
    # Where support stands in for evidence, a hop may be neither missed nor recovered.
    compared = list(map(bool, run.fields["evidence_key"]))
    missed, recovered = (_among_hops(study, run, key) for key in ("missed", "recovered"))
    hit = np.where(missed, 0.0, np.where(recovered | np.array(compared), 1.0, np.nan))
    for index, values in enumerate(hit):
        yield {"hop": index + 1}, Column(np.where(study.lengths > index, run.values(values), np.nan))


def _first_failures(study: Study, run: RunResults) -> Rates:
    first = np.array([position or 0 for position in run.fields["first_failure"]])
    told = np.any([list(map(bool, run.fields[key])) for key in ("first_failure", "pairs", "missed")], axis=0)
    for index, positions in enumerate(study.hop_positions):
        yield {"hop": index + 1}, Column(np.where(told & (positions > 0), positions == first, np.nan))


def _among_hops(study: Study, run: RunResults, key: str) -> NDArray[np.bool_]:
    """For each hop and question, whether the result lists that gold step under `key`."""
    lists = [positions or () for positions in run.fields[key]]
    questions = np.repeat(np.arange(len(lists)), list(map(len, lists)))
    positions = np.fromiter(chain.from_iterable(lists), int)
    hops, entries = np.nonzero(study.hop_positions[:, questions] == positions)
    listed = np.zeros(study.hop_positions.shape, dtype=bool)
    listed[hops, questions[entries]] = True
    return listed


def _modality_coverage(study: Study, run: RunResults) -> Rates:
    steps = [counts or {} for counts in run.fields["modality_steps"]]
    if not any(steps):
        return
    if run.missing == "zero":
        for index in np.flatnonzero(~run.present).tolist():
            gold = study.gold[index].steps or []
            wanted = Counter(name for hop in study.hops[index] for name in gold[hop - 1].modalities)
            steps[index] = {name: (count, 0) for name, count in wanted.items()}
    has_image = np.array([bool(gold.images) for gold in study.gold])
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
    causes = np.array([cause or "" for cause in causes_of(run)])
    explained = (causes != "") & (causes != UNEXPLAINED)
    for error, has in errors.items():
        another_is_known = explained & ~np.isnan(has).all()
        yield _share_of_rollouts(
            run, error, np.where(np.isnan(has) & ~another_is_known, np.nan, causes == error)
        )
    if (causes == UNEXPLAINED).any():
        yield _share_of_rollouts(run, None, np.where(run.present, causes == UNEXPLAINED, np.nan))


def _share_of_rollouts(run: RunResults, error: str | None, has: Values) -> tuple[dict[str, Any], Column]:
    """As `diagnose` has it: of all rollouts, with the number unknown, and unknown only where all are."""
    unknown = run.present & np.isnan(has)
    reason = error and run.why_unknown(error, np.flatnonzero(unknown))
    subject = {"type": error, "count": int(np.nansum(has)), "unknown": int(unknown.sum()), "reason": reason}
    return subject, Column(has if np.isnan(has).all() else np.where(unknown, 0.0, has))


def causes_of(run: RunResults) -> list[str | None]:
    """Each root cause's type, or `UNEXPLAINED` where a hop went wrong and the log doesn't tell how."""
    failures = zip(run.fields["root_cause"], run.fields["first_failure"], strict=True)
    return [cause or (UNEXPLAINED if position else None) for cause, position in failures]


def _hps_by_top_k(run: RunResults) -> Rates:
    for k, hps in run.nested("hps_by_top_k", list(map(str, TOP_KS))).items():
        yield {"top_k": int(k)}, Column(run.values(hps))
