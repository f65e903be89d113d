"""How often intervals hold the true mean, and how often two runs from one source are called different.

The baseline is scipy's percentile bootstrap on the same samples.
"""

import argparse
from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from scipy import stats

from mcgraph.reports.intervals import RESAMPLES, Bootstrap, Column, Limits, Values
from mcgraph.reports.significance import ALPHA, holm, paired_p_values

Draw = Callable[[Generator, tuple[int, int]], Values]

SIZES = (10, 30, 130, 500)
SCORES: dict[str, tuple[Draw, float, Limits]] = {
    "HPS of 4 hops": (lambda random, shape: random.binomial(4, 0.3, shape) / 4, 0.3, (0, 1)),
    "F1, long answers": (lambda random, shape: random.beta(2, 3, shape), 0.4, (0, 1)),
    "F1, short answers": (lambda random, shape: random.beta(0.15, 0.35, shape), 0.3, (0, 1)),
    "EM of 30%": (lambda random, shape: (random.random(shape) < 0.3) * 1.0, 0.3, (0, 1)),
    "EM of 5%": (lambda random, shape: (random.random(shape) < 0.05) * 1.0, 0.05, (0, 1)),
    "RD": (lambda random, shape: random.poisson(1.5, shape) * 1.0, 1.5, (0, np.inf)),
    "Paired F1 gap": (
        lambda random, shape: random.beta(1, 1, shape) - random.beta(2, 3, shape),
        0.1,
        (-1, 1),
    ),
}
_SAMPLES_A_SEED = 50


def coverage(score: str, n: int, trials: int, *, baseline: bool = False) -> float:
    draw, truth, limits = SCORES[score]
    covered = 0
    for seed in range(trials // _SAMPLES_A_SEED):
        samples = draw(np.random.default_rng([n, seed]), (_SAMPLES_A_SEED, n))
        if baseline:
            low, high = stats.bootstrap(
                (samples,), np.mean, axis=1, method="percentile", n_resamples=RESAMPLES, batch=200, rng=seed
            ).confidence_interval
        else:
            estimates = Bootstrap(n, seed).estimate([Column(sample, limits) for sample in samples])
            low, high = np.array([estimate.ci for estimate in estimates]).T
        covered += int(((low <= truth) & (truth <= high)).sum())
    return covered / trials


def false_alarms(n: int, trials: int) -> tuple[float, float]:
    """How often one score, and any of several after Holm's correction, differs between two equal sources."""
    alone = any_of_all = 0
    for seed in range(trials // _SAMPLES_A_SEED):
        random = np.random.default_rng([n, seed])
        shape = (_SAMPLES_A_SEED, n)
        gaps = np.concatenate([draw(random, shape) - draw(random, shape) for draw, _, _ in SCORES.values()])
        p_values = np.reshape(paired_p_values(list(gaps), seed), (len(SCORES), _SAMPLES_A_SEED)).T
        alone += int((p_values[:, list(SCORES).index("F1, long answers")] < ALPHA).sum())
        any_of_all += sum(min(holm(list(trial))) < ALPHA for trial in p_values)
    return alone / trials, any_of_all / trials


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--trials", type=int, default=2_000, help=f"a multiple of {_SAMPLES_A_SEED}")
    trials = parser.parse_args().trials
    print(f"Coverage in {trials:,} trials: mcgraph (scipy's percentile bootstrap)\n")
    print(f"| score | {' | '.join(f'n = {n}' for n in SIZES)} |\n|---{'|--:' * len(SIZES)}|")
    for score in SCORES:
        pairs = [(coverage(score, n, trials), coverage(score, n, trials, baseline=True)) for n in SIZES]
        print(
            f"| {score} | {' | '.join(f'{ours:.1%} ({theirs:.1%})' for ours, theirs in pairs)} |", flush=True
        )
    trials *= 5  # these are cheap, and a rate near 5% needs many
    print(f"\nTwo runs from one source, called different in {trials:,} trials\n")
    print(f"| n | one score | any of {len(SCORES)} |\n|--:|--:|--:|")
    for n in SIZES:
        print("| {} | {:.1%} | {:.1%} |".format(n, *false_alarms(n, trials)))


if __name__ == "__main__":
    main()
