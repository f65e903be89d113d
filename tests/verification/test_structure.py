import pytest

from mcgraph import Topology
from mcgraph.verification.shrinking import without
from mcgraph.verification.structure import navigation, repeats
from tests.chains import chain, small_gold, step


@pytest.mark.parametrize(
    ("later", "nav"),
    [
        (step("b", subquestion="Where was Bram Stoker born?"), True),
        (step("b", subquestion="Where was #1 born?"), True),
        (step("b", subquestion="Where was this writer born?"), True),
        ({"subquestion": "Which is older?", "depends_on": [1]}, True),
        (step("b", subquestion="Where is Dracula set?", on=[1]), False),
    ],
)
def test_nav_goes_by_the_words_of_later_steps(later, nav):
    first = step("a", subquestion="Who wrote it?", answer="Bram Stoker wrote Dracula.")
    assert navigation(chain("q", first, later, question="What of Dracula?"))[1] is nav


def test_nav_is_unknown_for_a_hop_without_an_answer():
    assert navigation(chain("q", step("a", subquestion="Who?"), step("b", subquestion="Why?"))) == {
        1: None,
        2: False,
    }


def test_of_bare_pages_the_bridge_is_the_one_that_names_another():
    pages = [
        {"title": "Bram Stoker", "text": "Wrote Dracula."},
        {"title": "Dracula", "text": "By Bram Stoker."},
    ]
    gold = chain("q", *map(step, pages), question="Where was the author of Dracula born?")
    assert navigation(gold) == {1: False, 2: True}


def test_one_passage_may_serve_two_different_hops():
    steps = [step("a", subquestion=asks) for asks in ("Who?", "When?", "who")]
    assert repeats(chain("q", *steps)) == {3}
    assert repeats(chain("q", step("table"), step("table"))) == set()


def test_shrinking_rewires_and_renumbers_and_leaves_the_original():
    steps = [step("a", on=[]), step("b", on=[]), step("c", on=[1, 2]), step("d", on=[3])]
    gold = chain("q", *steps, step("e", on=[4], subquestion="Was #4 a #1 hit?"), question="A #1 hit?")
    before = gold.to_json()
    shorter = without(gold, 3)
    assert [step.depends_on for step in shorter.steps] == [[], [], [1, 2], [3]]
    assert shorter.steps[-1].subquestion == "Was #3 a #1 hit?"
    assert gold.to_json() == before


def test_a_fork_without_its_picture_is_relabelled_and_loses_the_picture():
    fork = small_gold()[0].model_copy(
        update={"topology": Topology.PARALLEL_IMAGE_TEXT_FORK, "images": ["flag"]}
    )
    shorter = without(fork, 1)
    assert (shorter.topology, shorter.images) == (Topology.TEXT_CHAIN, [])
