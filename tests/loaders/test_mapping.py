import json

import pytest

from mcgraph.errors import InputError

LOG = {
    "task": {"key": 7, "text": "Where?"},
    "answer": "the gold's",
    "reply": "Bergen",
    "trace": [
        {"kind": "search", "name": "a", "args": {"q": "one"}, "hits": [{"doc": 1, "body": "Rain."}]},
        {"kind": "think"},
        {"kind": "search", "name": "b", "after": "a", "args": {"q": "two"}, "hits": []},
    ],
}
MAPPING = {
    "id": "task.key",
    "question": "task.text",
    "answer": "reply",
    "steps": "trace[?kind=='search']",
    "steps.id": "name",
    "steps.depends_on": "after",
    "steps.query": "args.q",
    "steps.evidence": "hits",
    "steps.evidence.id": "doc",
    "steps.evidence.text": "body",
}


def test_a_mapping_reads_any_json_from_a_dict_or_a_file(rollout_from, save):
    chain = rollout_from(LOG, mapping=MAPPING)
    assert (chain.id, chain.question, chain.answer) == ("7", "Where?", "Bergen")
    assert [(step.query, step.depends_on) for step in chain.steps] == [("one", None), ("two", [1])]
    assert [(item.id, item.text) for item in chain.steps[0].evidence] == [("1", "Rain.")]
    assert chain.metadata["logged_answer"] == "the gold's"
    assert rollout_from(LOG, mapping=save(json.dumps(MAPPING, indent=1), "map.json")) == chain


def test_bare_strings_can_be_queries_or_passages(rollout_from):
    mapping = {"steps": "queries", "steps.query": "@"}
    assert rollout_from({"id": 1, "queries": ["one"]}, mapping=mapping).steps[0].query == "one"
    record = {"id": 1, "steps": [{"evidence": ["Rain."]}]}
    item = rollout_from(record, mapping={"steps.evidence.text": "@"}).steps[0].evidence[0]
    assert (item.id, item.text) == (None, "Rain.")


def test_messages_can_be_mapped(rollout_from):
    record = {"id": 1, "answer": "gold", "log": {"turns": [{"role": "assistant", "content": "mine"}]}}
    assert rollout_from(record, mapping={"messages": "log.turns"}).answer == "mine"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"answr": "reply"}, "no such field; choose from id, question"),
        ({"answer": "replay"}, "answer=replay: no record has a value there"),
        ({"answer": "a b["}, "not a path"),
        ({"answer": "abs(reply)"}, "record 1: --map answer=abs"),
        ({"answer": "trace"}, "record 1, answer: expected text, got a list"),
    ],
)
def test_a_slip_in_the_mapping_is_named(rollout_from, change, message):
    with pytest.raises(InputError, match=message):
        rollout_from(LOG, mapping=MAPPING | change)
