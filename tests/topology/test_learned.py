import sys

import pytest

from mcgraph import Chain, Topology, read_gold
from mcgraph.errors import InputError, MissingExtraError
from mcgraph.topology import LearnedClassifier

FORK, LINEAR = Topology.PARALLEL_IMAGE_TEXT_FORK, Topology.IMAGE_INITIATED_CHAIN


def chain(question, label=None, needs=(None, None), modalities=("image", "text")):
    steps = [
        {"subquestion": "What?", "modality": modality, "depends_on": on}
        for modality, on in zip(modalities, needs, strict=True)
    ]
    return Chain(question=question, topology=label, steps=steps)


def examples():
    return [
        chain(f"{word} about {topic}?", label)
        for topic in ("otters", "ships", "towers")
        for word, label in (("Meanwhile", FORK), ("Afterwards", LINEAR))
    ]


def topologies(*chains):
    return [verdict.topology for verdict in LearnedClassifier(examples()).explain(chains)]


def test_it_learns_the_users_own_conventions_and_is_blind_to_the_label():
    assert topologies(chain("Meanwhile on bees?", LINEAR), chain("Afterwards on bees?", FORK)) == [
        FORK,
        LINEAR,
    ]


def test_stated_dependencies_still_decide():
    assert topologies(chain("Meanwhile on bees?", needs=([], [1]))) == [LINEAR]


def test_a_topology_without_examples_is_left_to_the_structural_classifier():
    assert topologies(chain("Meanwhile on bees?", modalities=("text", "text"))) == [Topology.TEXT_CHAIN]


@pytest.mark.parametrize(("label", "found"), [(None, "no chain has both"), (FORK, "all 2 are parallel")])
def test_training_needs_two_topologies(label, found):
    with pytest.raises(InputError, match=found):
        LearnedClassifier([chain("Who?", label), chain("When?", label)])


def test_a_missing_extra_gives_the_install_command(monkeypatch):
    monkeypatch.setitem(sys.modules, "sklearn.feature_extraction", None)
    with pytest.raises(MissingExtraError, match=r"\[learn\]"):
        LearnedClassifier(examples())


def test_half_of_the_real_records_teach_it_the_other_half(real_data):
    gold = read_gold(real_data / "mcsearch" / "gold.json")
    verdicts = LearnedClassifier(gold[::2]).explain(gold[1::2])
    right = sum(
        verdict.topology is chain.topology for verdict, chain in zip(verdicts, gold[1::2], strict=True)
    )
    assert right / len(verdicts) >= 0.9
