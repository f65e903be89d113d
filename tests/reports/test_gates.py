import pytest

from mcgraph.errors import InputError, McgraphWarning
from mcgraph.reports import build_report, compare_runs
from tests.reports.sources import Source, questions, rollout

SOURCE = Source(
    questions(10),
    {
        "good": [rollout(number) for number in range(10)],
        "one-slip": [rollout(number, right=number > 0) for number in range(10)],
        "bad": [rollout(number, hits=1, right=False) for number in range(10)],
        "no-steps": [rollout(number, steps=None) for number in range(10)],
    },
)


@pytest.mark.parametrize(
    ("run", "thresholds", "failures"),
    [
        ("one-slip", {"f1": 0.9, "rd": 0.5}, []),
        ("one-slip", {"f1": 0.91}, ["one-slip: F1 is 90.00%, under 91.00%"]),
        ("bad", {"rd": 0.5}, ["bad: RD is 1.00, over 0.50"]),
        ("no-steps", {"hps": 0}, ["no-steps: HPS is unknown: the log has no steps"]),
        ([], {"f1": 0}, ["F1 is unknown: there is no run"]),
    ],
)
def test_a_threshold_fails_on_a_worse_or_unknown_score(run, thresholds, failures):
    assert build_report(SOURCE, run).shortfalls(thresholds) == failures


@pytest.mark.parametrize("thresholds", [{"f1": 40}, {"f1": float("nan")}, {"f2": 0.4}, {"delta_step": 0}])
def test_a_threshold_that_makes_no_sense_is_refused(thresholds):
    with pytest.raises(InputError):
        build_report(SOURCE, "good").shortfalls(thresholds)


@pytest.mark.parametrize(
    ("a", "b", "metric", "fails"),
    [
        ("good", "bad", "f1", True),
        ("bad", "good", "f1", False),
        ("good", "bad", "rd", True),
        ("bad", "good", "rd", False),
        ("good", "one-slip", "f1", False),
        ("good", "no-steps", "hps", True),
        ("good", "good", "judge@nobody", True),
    ],
)
def test_a_regression_is_a_significant_loss_or_an_unknown_score(a, b, metric, fails):
    assert bool(compare_runs(SOURCE, a, b).regressions([metric])) is fails


def test_a_pass_that_rests_on_some_rollouts_alone_says_so():
    source = Source(
        questions(2), {"a": [rollout(0), rollout(1)], "b": [rollout(0), rollout(1, failure="outage")]}
    )
    with pytest.warns(McgraphWarning, match="on the 1 scored alone; for the rest, the rollout failed"):
        assert build_report(source, "b").shortfalls({"f1": 1}) == []
    with pytest.warns(McgraphWarning, match="in b, the rollout failed"):
        assert compare_runs(source, "a", "b").regressions(["f1"]) == []
