import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from mcgraph.errors import InputError
from mcgraph.rewards import reward
from tests.chains import chain, small_gold, step

FORK = small_gold()[0]
CHAIN = [["flag"], ["alps"], ["treaty"]]
JUNK = [f"junk {n}" for n in range(20)]


def earned(searches, answer="1864", gold=FORK, **options):
    return reward(chain(gold.id, *(step(*found) for found in searches), answer=answer), gold, **options)


def test_following_the_chain_earns_1_in_either_order_of_its_branches():
    assert earned(CHAIN) == earned([["alps"], ["flag"], ["treaty"]]) == 1


@pytest.mark.parametrize(
    "searches",
    [
        [["flag", "alps", "treaty"]],
        [["flag", "alps", "treaty"]] * 3,
        [[*found, *JUNK] for found in CHAIN],
        [*CHAIN, *([name] for name in JUNK)],
        [["flag"], *CHAIN],
        [["flag"]] * 3,
        CHAIN[::-1],
        [],
    ],
    ids=[
        "all at once",
        "all each time",
        "long lists",
        "every search",
        "a repeat",
        "one hit",
        "reversed",
        "guess",
    ],
)
def test_gaming_earns_less_than_following_the_chain(searches):
    assert earned(searches) < 0.97


def test_a_right_guess_earns_less_than_one_honest_hop():
    assert 0 == earned([], "1901") < earned([]) < earned(CHAIN[:1], "1901")


def test_each_step_gets_its_own_credit():
    result = earned([["flag"], ["junk"], ["flag"], ["treaty"]])
    assert result.parts == pytest.approx({"hits": 2 / 3, "order": 1 / 3, "length": 1 / 2, "answer": 5 / 6})
    assert result.steps[0] > result.steps[3] > result.steps[1] == result.steps[2] == 0


def test_pairing_is_optimal_and_equal_steps_stay_apart():
    assert earned([["a"], ["b"]], gold=chain("q", step("a", "b", on=[]), step("a", on=[]))) == 1
    assert earned([["a"], ["a"]], gold=chain("q", step("a"), step("a", on=[1]))) == 1


@given(st.lists(st.lists(st.sampled_from(["flag", "alps", "treaty", "junk"]), unique=True), max_size=6))
def test_credits_sum_to_a_reward_that_an_idle_search_never_raises(searches):
    result = earned(searches)
    assert 0 <= result <= 1
    assert sum(result.steps) + result.final == pytest.approx(result)
    assert earned([*searches, ["junk"]]) <= result


def test_weights_are_adjustable_and_checked():
    assert earned(CHAIN[:1], weights={"hits": 7, "order": 0, "length": 0, "answer": 0}) == pytest.approx(
        1 / 3
    )
    for weights in ({"hit": 1}, {"hits": -1}, {"hits": float("nan")}):
        with pytest.raises(InputError, match="weight"):
            earned(CHAIN, weights=weights)


def test_a_log_without_evidence_has_no_reward():
    with pytest.raises(InputError, match="doesn't record"):
        reward(chain("fork", {"query": "flag"}), FORK)


def test_the_reward_imports_no_database_driver_and_no_model_library():
    script = "import sys, mcgraph.rewards; print({'ladybug', 'neo4j', 'openai', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"
