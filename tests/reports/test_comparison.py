import json

import pytest

from mcgraph.errors import InputError
from mcgraph.reports import compare_runs
from tests.reports.sources import Source, demo_source, questions, rollout


def compared(a, b, count=20, **options):
    return compare_runs(Source(questions(count), {"a": a, "b": b}), "a", "b", **options)


def test_runs_are_paired_on_the_questions_that_both_have():
    comparison = compared([rollout(0), rollout(1, right=False), rollout(2)], list(map(rollout, range(1, 5))))
    f1 = comparison["metrics"]["f1"]
    assert (comparison["n"], comparison["only_a"], comparison["only_b"]) == (2, 1, 2)
    assert (f1["a"], f1["b"], f1["diff"]) == (0.5, 1, 0.5)


def test_missing_zero_counts_a_question_that_one_run_dropped():
    comparison = compared([rollout(0), rollout(1)], [rollout(0)], missing="zero")
    assert (comparison["n"], comparison["metrics"]["f1"]["diff"]) == (2, -0.5)


def test_a_run_is_no_different_from_itself():
    comparison = compare_runs(demo_source(), "hasty", "hasty")
    assert {(t["diff"], *t["ci"], t["p_adjusted"]) for t in comparison["metrics"].values()} == {(0, 0, 0, 1)}
    assert comparison["improved"] == comparison["broken"] == []


def test_a_clear_gain_is_significant_after_correction():
    comparison = compared([rollout(n, right=n > 14) for n in range(20)], list(map(rollout, range(20))))
    f1, in_group = comparison["metrics"]["f1"], comparison["groups"][0]["metrics"]["f1"]
    assert 0 < f1["ci"][0] < f1["diff"] < f1["ci"][1]
    assert f1["p"] < f1["p_adjusted"] < in_group["p_adjusted"] < 0.05


def test_an_unknown_score_says_which_run_lacks_it():
    hps = compared([rollout(0)], [rollout(0, steps=None)])["metrics"]["hps"]
    assert (hps["diff"], hps["p"], hps["unknown"]) == (None, None, "in b, the log has no steps")


def test_the_most_changed_questions_know_that_lower_rd_is_better():
    a, b = [rollout(0, hits=0), rollout(1, hits=1), rollout(2)], [rollout(0), rollout(1), rollout(2, hits=1)]
    comparison = compared(a, b, rank_by="rd")
    assert [change["id"] for change in comparison["improved"]] == ["0", "1"]
    assert [change["id"] for change in comparison["broken"]] == ["2"]


def test_runs_with_nothing_in_common_are_refused():
    with pytest.raises(InputError, match="no question in common"):
        compared([rollout(0)], [rollout(1)])


def test_a_comparison_is_its_json_and_a_frame():
    comparison = compare_runs(demo_source(), "hasty", "thorough")
    assert json.loads(json.dumps(comparison, allow_nan=False)) == comparison
    frame = comparison.to_frame().query("by == 'overall'").set_index("metric")
    assert frame.loc["hps", "diff"] == comparison["metrics"]["hps"]["diff"]


def test_runs_with_no_score_in_common_give_only_reasons():
    comparison = compared([rollout(0, answer=None)], [rollout(0, steps=None)])
    assert all(
        "in a, the log has no answer" in text for text in (comparison.to_markdown(), comparison.to_latex())
    )
