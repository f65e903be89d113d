import pytest

from mcgraph.errors import InputError


def titles(chain):
    return [[item.title for item in step.evidence or ()] for step in chain.steps]


def needs(chain):
    return [step.depends_on for step in chain.steps]


def mcsearch(question, label="Parallel Multi-Images Fork"):
    steps = [
        {"subquestion": "a", "modality": "image", "supporting_fact_id": 12, "answer": "x"},
        {"subquestion": "b", "modality": "image, text", "supporting_fact_id": "11, t_0", "answer": "y"},
    ]
    pictures = {"image_ids": [11, 12], "image_titles": ["Mill", "Barn"]}
    return {"data_id": 1, "question": question, "graph_type": label, "subqa_chain": steps, **pictures}


def test_mcsearch_steps_take_their_pictures_titles(gold_from):
    chain = gold_from(mcsearch("Which is older?"))
    assert titles(chain) == [["Barn"], ["Mill", None]]
    assert (chain.topology, chain.steps[1].modality) == ("multi_images_fork", "image, text")
    assert needs(chain) == [None, None]


@pytest.mark.parametrize(
    ("record", "images"),
    [
        (mcsearch("Which of these photos is older?"), ["11", "12"]),
        (mcsearch("Which has photovoltaic cells?"), []),
        (mcsearch("Who owns the image rights?", "Text-Only Chain"), []),
    ],
)
def test_mcsearch_pictures_are_inputs_only_where_the_question_mentions_them(gold_from, record, images):
    chain = gold_from(record)
    assert (chain.images, chain.metadata["image_ids"]) == (images, [11, 12])


def test_musique_references_become_dependencies_and_the_wording_stays(gold_from):
    paragraphs = [{"idx": 4, "title": "Mill", "paragraph_text": "It grinds."}]
    steps = [{"question": "Who had a #9 hit?", "paragraph_support_idx": 4}, {"question": "#1 >> spouse"}]
    record = {"id": "m", "answer": "A", "answer_aliases": ["B"], "question_decomposition": steps}
    chain = gold_from(record | {"paragraphs": paragraphs})
    assert (needs(chain), titles(chain), chain.aliases) == ([[], [1]], [["Mill"], []], ["B"])
    assert (chain.steps[1].subquestion, chain.steps[0].evidence[0].id) == ("#1 >> spouse", None)
    with pytest.raises(InputError, match=r"question_decomposition\[1\].paragraph_support_idx: no paragraph"):
        gold_from(record | {"paragraphs": [{"idx": 0}]})


ROWS = {
    "supporting_facts": [["B", 1], ["A", 0], ["B", 0]],
    "context": [["A", ["a."]], ["B", ["b.", " c.", " d."]]],
}
COLUMNS = {
    "supporting_facts": {"title": ["B", "A", "B"], "sent_id": [1, 0, 0]},
    "context": {"title": ["A", "B"], "sentences": [["a."], ["b.", " c.", " d."]]},
}


@pytest.mark.parametrize("layout", [ROWS, COLUMNS, {"golden_answers": ["yes"], "metadata": COLUMNS}])
def test_hotpotqa_has_a_step_a_page_and_invents_no_question_or_order(gold_from, layout):
    chain = gold_from({"_id": "h", "question": "Both?", "answer": "yes"} | layout)
    assert [(step.evidence[0].title, step.evidence[0].text) for step in chain.steps] == [
        ("B", "b. c."),
        ("A", "a."),
    ]
    assert [(step.subquestion, step.depends_on) for step in chain.steps] == [(None, []), (None, [])]
    assert (chain.id, chain.answer) == ("h", "yes")


def test_2wiki_triples_find_their_pages_and_dependencies(gold_from):
    facts = [["Tide (film)", 0], ["Ann Lee", 0], ["Moss", 0]]
    triples = [
        ["Moss", "year", 1990],
        ["Tide", "director", "A. Lee"],
        ["A. Lee", "born", "1"],
        ["A. Lee", "died", "2"],
    ]
    chain = gold_from({"_id": "w", "supporting_facts": facts, "evidences": triples})
    assert titles(chain) == [["Moss"], ["Tide (film)"], ["Ann Lee"]]
    assert needs(chain) == [[], [], [2]]
    assert (chain.steps[2].subquestion, chain.steps[2].answer) == ("A. Lee >> born, died", "1, 2")


def test_strategyqa_operations_are_not_retrievals(gold_from):
    marks = [
        [[["Mill-1"]], ["operation"]],
        [[["Wind-mill-12"]], ["operation"]],
        [["no_evidence"], [["Sum-1"]]],
    ]
    chain = gold_from(
        {"qid": "s", "answer": False, "decomposition": ["How old?", "Is #1 > 9?"], "evidence": marks}
    )
    assert (chain.answer, titles(chain), needs(chain)) == ("no", [["Mill", "Wind-mill"], []], [[], [1]])


def test_fanoutqa_parts_come_before_the_question_that_they_answer(gold_from):
    def node(id, depends_on=(), parts=()):
        page = None if parts else {"pageid": "###TBD###", "title": id.upper()}
        return {"id": id, "question": id, "depends_on": depends_on, "decomposition": parts, "evidence": page}

    tree = [node("a"), node("b", ["a"], [node("c"), node("d", ["c"])])]
    chain = gold_from({"id": "f", "answer": {"x": [1, True]}, "decomposition": tree})
    assert [step.subquestion for step in chain.steps] == list("acdb")
    assert (needs(chain), chain.hops, chain.answer) == ([[], [1], [2], [1, 2, 3]], [1, 2, 3], "x: 1, yes")
    assert chain.steps[0].evidence[0].id is None


@pytest.mark.parametrize(
    ("program", "steps"),
    [
        ("Compose(TextQ,ImageListQ)", [("image", [], "Mill"), ("text", [1], "1900")]),
        ("Intersect(ImageListQ,TextQ)", [("image", [], "Mill"), ("text", [], None)]),
    ],
)
def test_multimodalqa_programs_give_the_steps(gold_from, program, steps):
    chain = gold_from(
        {
            "qid": "m",
            "answers": [{"answer": 1900}],
            "metadata": {
                "type": program,
                "intermediate_answers": [[{"answer": "Mill", "modality": "image"}]],
            },
            "supporting_context": [{"doc_id": "t", "doc_part": "text"}, {"doc_id": "i", "doc_part": "image"}],
        }
    )
    assert [(step.modality, step.depends_on, step.answer) for step in chain.steps] == steps
    assert [step.evidence[0].id for step in chain.steps] == ["i", "t"]
