"""The gold and some runs, read once and laid out with a place for each gold question."""

from collections.abc import Sequence
from functools import cached_property
from itertools import islice, zip_longest
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcgraph.chain import Chain
from mcgraph.errors import InputError, NotFoundError, name_some
from mcgraph.reports.intervals import Column, Values
from mcgraph.reports.run_results import Missing, RunResults
from mcgraph.reports.scores import ALIGNMENT_SCORES, score_named
from mcgraph.reports.source import Source
from mcgraph.reviews import JUDGE_SCORES

MOST_HOPS = 12
SOFT_TAUS = (1.0, 0.95, 0.9, 0.85)


class Study:
    def __init__(
        self,
        source: Source,
        runs: str | Sequence[str] | None = None,
        *,
        missing: Missing = "skip",
        closed_book: str | None = None,
        gold_context: str | None = None,
        **overrides: Any,
    ) -> None:
        if missing not in ("skip", "zero"):
            raise InputError(f"missing must be skip or zero, not {missing!r}")
        self.source = source
        self.missing = missing
        self.overrides = {
            name: value for name, value in overrides.items() if value is not None and value is not False
        }
        self._metadata = {run.name: run.metadata for run in source.runs()}
        names = list(self._metadata if runs is None else [runs] if isinstance(runs, str) else runs)
        for name in filter(None, (closed_book, gold_context)):
            self._check_known(name)
        for name in names:
            self._check_known(name)
        self.gold: Sequence[Chain] = source.gold()
        if not self.gold:
            raise NotFoundError("there are no gold chains yet; load some with `mcgraph load FILE`")
        self.hops = [chain.hops for chain in self.gold]
        self.lengths = np.array([len(hops) for hops in self.hops])
        self._f1_by_run: dict[str, Values] = {}
        self.runs = [self._read(name) for name in dict.fromkeys(names)]
        for run in self.runs:
            self._add_baselines(run, closed_book, gold_context)
            self._add_judges(run)

    @cached_property
    def hop_positions(self) -> NDArray[np.int_]:
        """For each of the first hops and each question, the gold step's position. 0: it has fewer hops."""
        return np.array(list(islice(zip_longest(*self.hops, fillvalue=0), MOST_HOPS)), dtype=int).reshape(
            -1, len(self.gold)
        )

    def _check_known(self, run: str) -> None:
        if run not in self._metadata:
            known = f"the runs are {name_some(self._metadata, 10)}" if self._metadata else "none is loaded"
            raise NotFoundError(f"there is no run named {run!r}; {known}")

    def _read(self, name: str) -> RunResults:
        alignments = self.source.alignments(name, **self.overrides) if self.overrides else None
        results = self.source.results(name) if alignments is None else [a.to_dict() for a in alignments]
        by_id = {result["id"]: result for result in results}
        run = RunResults(name, [by_id.get(chain.name) for chain in self.gold], self.missing)
        of_empty_rollout = {"rd": 1.0 * self.lengths, "delta_step": -1.0 * self.lengths}
        for key, score in ALIGNMENT_SCORES.items():
            values = run.values(run.fields[key], of_empty_rollout.get(key, 0.0))
            run.scores[key] = Column(values, score.limits)
        if alignments and "embeddings" in self.overrides:
            for tau in SOFT_TAUS:
                soft = {alignment.gold.name: alignment.soft_hps(tau) for alignment in alignments}
                run.soft_hps[tau] = Column(run.values([soft.get(chain.name) for chain in self.gold]))
        self._f1_by_run[name] = np.where(run.present, run.scores["f1"].values, np.nan)
        return run

    def _add_baselines(self, run: RunResults, closed_book: str | None, gold_context: str | None) -> None:
        f1 = run.scores["f1"].values
        for key, mode, given in (
            ("delta_f1", "closed-book", closed_book),
            ("golden_f1", "gold-context", gold_context),
        ):
            candidates = [given] if given else self._same_model(run.name, mode)
            if not candidates or run.name in candidates:
                continue
            if len(candidates) > 1:
                values = np.full(len(f1), np.nan)
                reason = f"{name_some(candidates)} are all {mode} runs of its model; choose with --{mode}"
            else:
                run.baselines[mode.replace("-", "_")] = candidates[0]
                baseline = self._f1_of(candidates[0])
                values = f1 - baseline if key == "delta_f1" else np.where(np.isnan(f1), np.nan, baseline)
                reason = f"this run or {candidates[0]} has no F1 for the question"
            run.scores[key] = Column(values, score_named(key).limits)
            run.reasons[key] = [reason] * len(f1)

    def _same_model(self, run: str, mode: str) -> list[str]:
        model = self._metadata[run].get("model")
        if not model or self._metadata[run].get("mode") in ("closed-book", "gold-context"):
            return []
        wanted = (model, mode)
        return [name for name, its in self._metadata.items() if (its.get("model"), its.get("mode")) == wanted]

    def _f1_of(self, run: str) -> Values:
        if run not in self._f1_by_run:
            by_id = {result["id"]: result["f1"] for result in self.source.results(run)}
            self._f1_by_run[run] = np.array([by_id.get(chain.name) for chain in self.gold], dtype=float)
        return self._f1_by_run[run]

    def _add_judges(self, run: RunResults) -> None:
        by_key = {(one.judge, one.id): one for one in self.source.judgements(run.name)}
        for judge in sorted({judge for judge, _ in by_key}):
            judgements = [by_key.get((judge, chain.name)) for chain in self.gold]
            usable = [None if one is None or one.failure else one for one in judgements]
            marks = {
                mark: run.values([one and getattr(one, mark) for one in usable]) for mark in JUDGE_SCORES
            }
            reasons = [
                "it wasn't judged" if one is None else one.failure and "the judge gave no usable reply"
                for one in judgements
            ]
            for mark, values in ({"judge": np.mean(list(marks.values()), axis=0)} | marks).items():
                key = f"{mark}@{judge}"
                run.scores[key] = Column(values, score_named(key).limits)
                run.reasons[key] = reasons
