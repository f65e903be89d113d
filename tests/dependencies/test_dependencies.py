import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.topology import all_edges, entity_edges, precision_and_recall, resolved_musique
from mcgraph import Chain, Topology, classify
from mcgraph.chain import MAX_STEPS
from mcgraph.dependencies import dependencies, prerequisites


def chain(*steps, question="Which one?", **fields):
    steps = [s if isinstance(s, dict) else {"subquestion": s[0], "answer": s[1]} for s in steps]
    return Chain(question=question, steps=steps, **fields)


def edges(chain):
    return [(edge.step, edge.on, edge.basis) for edge in dependencies(chain)]


AUSTEN = ("Who wrote Emma?", "Jane Austen")


def test_a_stated_dependency_is_never_overridden():
    assert edges(chain(AUSTEN, {"subquestion": "Was Jane Austen #1?", "depends_on": []})) == []


def test_steps_that_state_nothing_are_inferred_beside_those_that_do():
    stated = {"subquestion": "Where was she born?", "answer": "Steventon", "depends_on": [1, 1]}
    assert edges(chain(AUSTEN, stated, ("Where is Steventon?", ""))) == [(2, 1, "explicit"), (3, 2, "entity")]


def test_numbered_references_are_explicit_and_leave_other_steps_independent():
    numbered = chain(("How tall is a fir?", ""), ("How tall is a door?", ""), ("Is #1 more than #2?", ""))
    assert dependencies(numbered) == [(3, 1, "explicit", "#1"), (3, 2, "explicit", "#2")]


@pytest.mark.parametrize(
    ("question", "asks"),
    [
        ("Who had a #1 hit?", "Who sang the #1 hit?"),
        ("Which?", "Who sang #9 Dream?"),
        ("Which?", "A C#1 note?"),
    ],
)
def test_a_number_sign_in_a_name_or_rank_is_no_reference(question, asks):
    assert prerequisites(chain(AUSTEN, (asks, ""), question=question))[2] == set()


@pytest.mark.parametrize(
    ("answer", "asks", "words"),
    [
        ("Jane Austen", "jane austen birthplace", "Jane Austen"),
        ("Jane Austen", "Where is Austen's grave?", "Austen"),
        ("It was written by Jane Austen at home.", "Where was Jane Austen born?", "Jane Austen"),
        ("The book came out in 1815.", "Who was king in 1815?", "1815"),
        ("A water mill.", "How does the water mill turn?", "A water mill"),
        ("Łódź", "How big is Lodz?", "Łódź"),
        ("北京", "北京有多少人口？", "北京"),
    ],
)
def test_using_what_an_answer_introduced_is_an_entity_edge(answer, asks, words):
    assert dependencies(chain(("What is it?", answer), (asks, ""))) == [(2, 1, "entity", words)]


@pytest.mark.parametrize(
    ("answer", "asks"),
    [
        ("Oslo", "How old is Oslo?"),  # the main question gave it
        ("Bergen, by far", "How old is Bergen?"),  # the step's own sub-question did
        ("York", "Who is the mayor of New York?"),
        ("John Smith", "Who is John Major?"),
        ("Ohio University", "Where is Brown University?"),
        ("It is guarded by Italian police.", "Which Italian river is longest?"),
        ("It opened in March.", "Who was born in March?"),
        ("Trains run there.", "Who builds trains?"),
        ("Yes", "Did he say yes?"),
        ("2", "Who won the 2 races?"),
        ("art", "Who founded the party?"),
    ],
)
def test_a_chance_overlap_is_no_entity_edge(answer, asks):
    unrelated = chain(("Is Bergen wetter?", answer), (asks, ""), question="What about Oslo?")
    assert prerequisites(unrelated)[2] == set()


def test_the_edge_goes_to_the_step_that_first_gave_the_name():
    repeated = chain(AUSTEN, ("Who wrote Persuasion?", "Jane Austen"), ("When did Jane Austen die?", ""))
    assert prerequisites(repeated)[3] == {1}


def test_the_longest_name_wins():
    steps = ("Which state?", "Kansas"), ("Which team?", "Kansas City Royals")
    assert prerequisites(chain(*steps, ("Who owns the Kansas City Royals?", "")))[3] == {2}


@pytest.mark.parametrize(
    ("asks", "words"), [("Who runs this city?", "this city"), ("When did she die?", "she")]
)
def test_wording_that_points_back_is_a_sequence_edge(asks, words):
    assert dependencies(chain(AUSTEN, (asks, ""))) == [(2, 1, "sequence", words)]


def test_sequence_edges_count_only_when_strict():
    linear = chain(AUSTEN, ("Where did Jane Austen live?", "Bath"), ("What is the main river?", "Avon"))
    assert prerequisites(linear) == {1: set(), 2: {1}, 3: set()}
    assert prerequisites(linear, strict=True) == {1: set(), 2: {1}, 3: {1, 2}}


def test_parallel_text_branches_stay_apart():
    comparison = chain(
        AUSTEN,
        ("Who wrote Dracula?", "Bram Stoker"),
        ("When was Jane Austen born?", "1775"),
        ("When was Bram Stoker born?", "1847"),
        question="Was the author of Emma born before the author of Dracula?",
    )
    assert edges(comparison) == [(3, 1, "entity"), (4, 2, "entity")]


def test_steps_that_each_take_one_member_of_a_list_are_independent():
    fan = chain(("Which cities?", "Riga, Tartu"), ("How old is Riga?", ""), ("How old is Tartu?", ""))
    assert edges(fan) == [(2, 1, "entity"), (3, 1, "entity")]


def test_steps_without_words_get_no_invented_dependencies():
    assert edges(chain({"evidence": ["a"]}, {"evidence": ["b"]})) == []
    assert edges(Chain(id="unknown steps")) == []


@pytest.mark.parametrize(
    ("label", "expected"), [("image_initiated_chain", [(2, 1, "sequence")]), ("parallel_image_text_fork", [])]
)
def test_a_label_settles_whether_the_text_follows_the_picture(label, expected):
    steps = {"subquestion": "What is shown?", "modality": "image"}, ("What do otters eat?", "")
    assert edges(chain(*steps, topology=label)) == expected


def test_an_edited_chain_is_read_afresh():
    edited = chain(AUSTEN, ("Where was Jane Austen born?", ""))
    dependencies(edited).clear()
    assert edges(edited) == [(2, 1, "entity")]
    edited.steps[0].answer = "Someone else"
    assert edges(edited) == [(2, 1, "sequence")]


def test_the_longest_chain_is_followed_to_its_end():
    longest = chain(*[(f"What follows {1000 + n}?", f"{1001 + n}") for n in range(MAX_STEPS)])
    assert edges(longest) == [(n + 1, n, "entity") for n in range(1, MAX_STEPS)]


TEXTS = st.lists(st.sampled_from(["Oslo", "New York", "#1", "#3", "this city", "1999", "it", "é", "."])).map(
    " ".join
)
STEPS = st.fixed_dictionaries(
    {
        "subquestion": TEXTS | st.text(max_size=20),
        "answer": st.none() | TEXTS | st.text(max_size=20),
        "modality": st.sampled_from([None, "text", "image", "image, text", "table"]),
        "evidence": st.none() | st.lists(st.sampled_from("ab"), max_size=1),
        "depends_on": st.sampled_from([None, None, []]),
    }
)


@given(st.lists(STEPS, max_size=6), TEXTS, st.none() | st.sampled_from(Topology))
def test_edges_point_back_once_and_the_classifier_is_blind_to_the_label(steps, question, label):
    any_chain = Chain(id="1", question=question, steps=steps, topology=label)
    pairs = [(edge.step, edge.on) for edge in dependencies(any_chain)]
    assert pairs == sorted(set(pairs))
    assert all(1 <= on < step and steps[step - 1]["depends_on"] is None for step, on in pairs)
    assert classify(any_chain) is classify(any_chain.model_copy(update={"topology": None}))


@pytest.mark.parametrize("infer", [all_edges, entity_edges])
def test_resolved_musique_gets_its_stated_dependencies_back(real_data, infer):
    cases = resolved_musique(real_data / "multihop" / "musique_gold" / "dev.json")
    assert min(precision_and_recall(cases, infer)) >= 0.95
