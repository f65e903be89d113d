"""One run's results as columns, with a place for each gold question."""

from collections import Counter
from collections.abc import Sequence
from operator import itemgetter
from typing import Any, Literal

import numpy as np

from mcgraph.reports.intervals import Column, Members, Values
from mcgraph.reports.scores import ALIGNMENT_SCORES
from mcgraph.reports.source import Result

Missing = Literal["skip", "zero"]

_FIELDS = (
    *ALIGNMENT_SCORES,
    *("topology", "evidence_key", "failure", "unfinished", "pairs", "missed", "recovered", "hps_by_top_k"),
    *("modality_steps", "errors", "first_failure", "root_cause", "unknown"),
)


class RunResults:
    def __init__(self, name: str, results: list[Result | None], missing: Missing) -> None:
        self.name = name
        self.results = results
        """In the gold's order. `None`: the run has no rollout for that question."""
        self.missing = missing
        self.fields = _transposed(results, _FIELDS)
        self.present, self.failed, self.unfinished = (
            np.array(list(map(bool, values)))
            for values in (results, self.fields["failure"], self.fields["unfinished"])
        )
        self.evidence_key: str | None = next(filter(None, self.fields["evidence_key"]), None)
        self.scores: dict[str, Column] = {}
        self.reasons: dict[str, Sequence[str | None]] = {}
        """For a score or an error type, why each question's is unknown."""
        self.soft_hps: dict[float, Column] = {}
        self.baselines: dict[str, str] = {}

    def nested(self, field: str, keys: Sequence[str]) -> dict[str, Sequence[Any]]:
        return _transposed(self.fields[field], keys)

    def values(self, of_results: Sequence[Any] | Values, absent: Values | float = 0.0) -> Values:
        """A value for each question. Where absent rollouts count as failures, theirs is `absent`."""
        values = np.asarray(of_results, dtype=float)
        if self.missing == "skip" or np.isnan(values).all():  # or an unknown score would turn into 0
            return values
        return np.where(self.present, values, absent)

    def why_unknown(self, score: str, members: Members) -> str | None:
        """The commonest reason that these questions have no such score."""
        if not len(members):
            return None
        if score not in self.reasons:
            self.reasons[score] = [
                reasons.get(score) if reasons else None for reasons in self.fields["unknown"]
            ]
        reasons = Counter(map(self.reasons[score].__getitem__, members[self.present[members]].tolist()))
        return next((reason for reason, _ in reasons.most_common() if reason), None)


def gist(reason: str) -> str:
    """A reason up to its first example in brackets, by which reasons that differ only in those are equal."""
    return reason.partition(" (")[0]


def _transposed(records: Sequence[dict[str, Any] | None], keys: Sequence[str]) -> dict[str, Sequence[Any]]:
    """Each key's values. One visit to each record is several times quicker than one for each key."""
    read, absent = itemgetter(*keys), (None,) * len(keys)
    rows = [read(record) if record else absent for record in records]
    return dict(zip(keys, zip(*rows, strict=True), strict=True))
