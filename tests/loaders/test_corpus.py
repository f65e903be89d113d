import json

import pytest

import mcgraph
from mcgraph import Evidence
from mcgraph.errors import InputError, McgraphWarning
from mcgraph.loaders import read_corpus
from mcgraph.loaders.corpus import fill_evidence


@pytest.mark.parametrize(
    "content",
    [
        [{"id": 7, "title": "Oslo", "text": "A city."}],
        [{"_id": "7", "Title": "Oslo", "TEXT": "A city."}],
        [{"id": "7", "contents": '"Oslo"\nA city.'}],
        json.dumps({"7": {"title": "Oslo", "content": "A city."}}),
    ],
)
def test_the_usual_layouts_give_the_same_passage(save, content):
    assert list(read_corpus(save(content))) == [Evidence(id="7", title="Oslo", text="A city.")]


def test_webqa_facts_come_once_with_their_cluster(save):
    fact = {"snippet_id": "g_0", "title": "Oslo", "fact": "A city."}
    picture = {"image_id": 30, "title": "File name", "caption": "The harbour"}
    questions = {"g": {"txt_posFacts": [fact], "img_negFacts": [picture]}, "h": {"img_posFacts": [picture]}}
    assert list(read_corpus(save(json.dumps(questions)))) == [
        Evidence(id="g_0", title="Oslo", text="A city.", metadata={"cluster": "g"}),
        Evidence(id="30", title="The harbour", image="30", metadata={"cluster": "g"}),
    ]


def test_a_corpus_item_without_content_is_named(save):
    with pytest.raises(InputError, match=r"record 1: expected a title.*its keys are id, vector"):
        list(read_corpus(save([{"id": 1, "vector": []}])))


def test_a_corpus_lets_gold_ids_be_compared_with_logged_text(save, gold_from):
    corpus = [
        {"id": "p1", "caption": "Harbour 3", "image": "p1.jpg"},
        {"id": "t1", "title": "Oslo", "text": "The harbour of Oslo lies at the head of a fjord."},
        {"id": "t2", "title": "Oslo", "text": "The city was called Christiania for three centuries."},
    ]
    steps = [{"modality": "image", "evidence": ["p1"]}, {"evidence": ["t1"]}, {"evidence": ["t2"]}]
    found = [
        {"modality": "image", "evidence": [{"title": "Harbour 3"}]},
        {"evidence": [{**corpus[1], "id": None}]},
    ]
    rollout = mcgraph.Chain(id="q", steps=found)
    assert mcgraph.align(rollout, gold_from({"id": "q", "steps": steps})).hps is None
    alignment = mcgraph.align(
        rollout, gold_from({"id": "q", "steps": steps}, corpus=save(corpus, "corpus.jsonl"))
    )
    assert (alignment.evidence_key, alignment.missed) == ("text", [3])


def test_ids_that_the_corpus_lacks_are_named(save, gold_from):
    with pytest.warns(McgraphWarning, match="lacks 1 of 2 evidence ids: b"):
        gold_from(
            {"id": 1, "steps": [{"evidence": ["a", "b"]}]}, corpus=save([{"id": "a", "text": "x"}], "c.json")
        )


def test_an_id_under_another_title_is_not_taken_and_titles_find_pages_only_on_request(save):
    corpus = save([{"id": at, "title": title, "text": f"{title} {at}"} for at, title in enumerate("BAA")])
    chain = mcgraph.Chain(id="q", steps=[{"evidence": [{"id": "0", "title": "a"}]}])
    with pytest.warns(McgraphWarning, match="lacks 1 of 1"):
        assert not fill_evidence([chain], corpus)
    assert fill_evidence([chain], corpus, by_title=True)
    assert chain.steps[0].evidence[0].text == "A 1"
