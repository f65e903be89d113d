import pytest

from mcgraph import Chain, Topology, classify, read_gold
from mcgraph.topology import explain, topology_of


def image(asks=None, answer=None, picture="p1", **fields):
    return {"subquestion": asks, "answer": answer, "modality": "image", "evidence": [picture], **fields}


def text(asks=None, answer=None, **fields):
    return {"subquestion": asks, "answer": answer, "modality": "text", **fields}


def chain(question, *steps, **fields):
    return Chain(question=question, steps=list(steps), **fields)


INFERRED = {
    "the picture supplies a name": (
        Topology.IMAGE_INITIATED_CHAIN,
        "Who designed the bridge in the picture, and when did he die?",
        image("Which bridge is shown?", "Tower Bridge"),
        text("Who designed Tower Bridge?", "Horace Jones"),
        text("What was the year of death?", "1887"),
    ),
    "the picture supplies a name in a sentence": (
        Topology.IMAGE_INITIATED_CHAIN,
        "Who designed the London bridge in the picture?",
        image("Which bridge is shown?", "The picture shows Tower Bridge."),
        text("Who designed Tower Bridge in London?", "It was designed by Horace Jones."),
        text("When did the architect die?", "He died in 1887, before the work was done."),
    ),
    "the picture is looked at twice": (
        Topology.IMAGE_INITIATED_CHAIN,
        "What does the animal eat?",
        image("Which animal is shown?", "An otter"),
        image("Which habitat is shown?", "A river"),
        text("What does an otter eat?", "Fish"),
    ),
    "one picture leads to another": (
        Topology.IMAGE_INITIATED_CHAIN,
        "What does the architect of this bridge wear in his portrait?",
        image("Which bridge is shown?", "Tower Bridge"),
        text("Who designed Tower Bridge?", "Horace Jones"),
        image("What does Horace Jones wear?", "A coat", "p2"),
    ),
    "the picture only describes": (
        Topology.PARALLEL_IMAGE_TEXT_FORK,
        "What colour is Tower Bridge, and when was it opened?",
        image("What colour is Tower Bridge?", "Blue"),
        text("When was Tower Bridge opened?", "1894"),
    ),
    "a later step merges picture and text": (
        Topology.PARALLEL_IMAGE_TEXT_FORK,
        "Does the animal shown hunt the emblem of Canada?",
        image("Which animal is shown?", "A wolf"),
        text("What is the emblem of Canada?", "The beaver"),
        text("Does a wolf hunt the beaver?", "Yes"),
    ),
    "a comparison has a side that needs no picture": (
        Topology.PARALLEL_IMAGE_TEXT_FORK,
        "Is the bridge in the picture older than Big Ben?",
        image("Which bridge is shown?", "Tower Bridge"),
        text("When was Tower Bridge opened?", "1894"),
        text("When was Big Ben finished?", "1859"),
    ),
    "the text branch comes first": (
        Topology.PARALLEL_IMAGE_TEXT_FORK,
        "Does the animal shown hunt the emblem of Canada?",
        text("What is the emblem of Canada?", "The beaver"),
        image("Which animal is shown?", "A wolf"),
        text("Does a wolf hunt the beaver?", "Yes"),
    ),
    "two pictures, one seen twice": (
        Topology.MULTI_IMAGES_FORK,
        "Which of the two towers is older?",
        image("Which tower is in the first picture?", "Belém Tower"),
        image("What is this tower made of?", "Limestone"),
        image("What is this other tower called?", "Galata Tower", "p2"),
        text("Is Belém Tower older than Galata Tower?", "No"),
    ),
    "two pictures with text between": (
        Topology.MULTI_IMAGES_FORK,
        "Which of the two towers is older?",
        image("Which tower is shown?", "Belém Tower"),
        text("When was Belém Tower built?", "1519"),
        image("Which tower is shown?", "Galata Tower", "p2"),
        text("When was Galata Tower built?", "1348"),
    ),
    "text leads to a picture": (
        Topology.TEXT_INITIATED_CHAIN,
        "What colour is the oldest bridge of Porto?",
        text("Which bridge of Porto is oldest?", "Maria Pia Bridge"),
        image("What colour is Maria Pia Bridge?", "Grey"),
    ),
    "parallel text branches": (
        Topology.TEXT_CHAIN,
        "Is Oslo older than Bergen?",
        text("How old is Oslo?"),
        text("How old is Bergen?"),
    ),
}


@pytest.mark.parametrize("case", INFERRED)
def test_a_chain_that_states_no_dependencies_is_read_from_its_words(case):
    expected, question, *steps = INFERRED[case]
    assert classify(chain(question, *steps)) is expected


@pytest.mark.parametrize(
    ("expected", "modalities", "needs"),
    [
        (Topology.IMAGE_INITIATED_CHAIN, "itt", [[], [1], [2]]),
        (Topology.IMAGE_INITIATED_CHAIN, "itt", [[], [1], [1]]),
        (Topology.IMAGE_INITIATED_CHAIN, "iti", [[], [1], [2]]),
        (Topology.TEXT_INITIATED_CHAIN, "tii", [[], [1], [2]]),
        (Topology.PARALLEL_IMAGE_TEXT_FORK, "itt", [[], [], [1, 2]]),
        (Topology.PARALLEL_IMAGE_TEXT_FORK, "tti", [[], [1], []]),
        (Topology.MULTI_IMAGES_FORK, "iit", [[], [], [1, 2]]),
        (Topology.MULTI_IMAGES_FORK, "titi", [[], [1], [], [3]]),
        (Topology.TEXT_CHAIN, "ttt", [[], [], [1, 2]]),
    ],
)
def test_stated_dependencies_decide_whatever_the_words_say(expected, modalities, needs):
    steps = [
        image("What colour is this?", "Teal", f"p{at}", depends_on=on)
        if kind == "i"
        else text("Teal?", depends_on=on)
        for at, (kind, on) in enumerate(zip(modalities, needs, strict=True))
    ]
    assert classify(chain("Which?", *steps, images=["p0", "p2"])) is expected


@pytest.mark.parametrize("listed_as", ["images", "image_ids"])
def test_the_questions_own_pictures_are_independent_though_one_step_names_the_other(listed_as):
    steps = image("Which tower?", "Belém Tower"), image("Is this one taller than Belém Tower?", "Yes", "p2")
    assert (
        classify(chain("Which is taller?", *steps, **{listed_as: ["p1", "p2"]})) is Topology.MULTI_IMAGES_FORK
    )


@pytest.mark.parametrize(
    ("expected", "searches"),
    [
        (Topology.IMAGE_INITIATED_CHAIN, ["i: old bridge", "i: old stone bridge", "t: Ponte Luis age"]),
        (Topology.IMAGE_INITIATED_CHAIN, ["i: ", "i: old bridge", "t: bridge age"]),
        (Topology.PARALLEL_IMAGE_TEXT_FORK, ["i: porto bridge", "t: porto age", "i: porto bridge at night"]),
        (Topology.MULTI_IMAGES_FORK, ["i: Porto bridge", "i: Lisbon bridge"]),
        (Topology.TEXT_INITIATED_CHAIN, ["t: Porto bridges", "i: Porto bridge"]),
    ],
)
def test_a_rollout_is_read_from_its_queries_and_a_retry_opens_no_branch(expected, searches):
    steps = [
        image(picture=f"p{at}", query=search[3:]) if search[0] == "i" else text(query=search[3:])
        for at, search in enumerate(searches)
    ]
    assert classify(chain("How old are the bridges of Porto and Lisbon?", *steps)) is expected


def test_the_reason_names_the_steps_and_the_words():
    reasons = [explain(chain(*INFERRED[case][1:])).reason for case in INFERRED]
    assert 'An image step comes first, and text step 2 follows: it uses "Tower Bridge".' in reasons
    assert "Image step 1 and text step 2 are independent: step 3 is the first to use both." in reasons
    assert not any("Uncertain" in reason for reason in reasons)


@pytest.mark.parametrize(
    ("steps", "missing"),
    [
        (None, "the steps are unknown"),
        ([], "the chain has no steps"),
        ([{"subquestion": "Who?"}], "no modality is given for any step"),
        ([text("Who?"), {"subquestion": "When?"}], "no modality is given for step 2"),
        ([image(), text()], "no words tell"),
    ],
)
def test_the_reason_says_what_the_chain_leaves_out(steps, missing):
    reason = explain(Chain(id="1", steps=steps)).reason
    assert reason.startswith("Uncertain")
    assert missing in reason


def test_reports_group_by_the_label_where_there_is_one():
    assert topology_of(chain("Who?", image(), topology="Text Chain")) is Topology.TEXT_CHAIN
    assert topology_of(chain("Who?", image())) is Topology.IMAGE_INITIATED_CHAIN


def test_real_records_get_their_labels_back(real_data):
    gold = read_gold(real_data / "mcsearch" / "gold.json")
    right = sum(classify(chain.model_copy(update={"topology": None})) is chain.topology for chain in gold)
    assert right / len(gold) >= 0.93
