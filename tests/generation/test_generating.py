import json
import re

import pytest

import mcgraph
from mcgraph import Evidence, Topology
from mcgraph.client import Client
from mcgraph.errors import InputError
from mcgraph.generation import generate
from mcgraph.generation.clusters import Needs, Topics
from mcgraph.retrieval import build_knowledge_base
from tests.servers import ScriptedServer, refusal, text_of

pytestmark = pytest.mark.filterwarnings("ignore:.*known by caption alone")

ITEMS = [
    Evidence(id=name, text=f"About {name}.", image=f"{name}.png" if name[0] == "p" else None, cluster="one")
    for name in ("t1", "t2", "p1", "p2")
]


def draft(*steps, question="What is in this picture?"):
    steps = [{"subquestion": "What?", "evidence": id, "answer": "That", "depends_on": on} for id, on in steps]
    return f"```json\n{json.dumps({'question': question, 'answer': 'So', 'steps': steps})}\n```"


def generated(tmp_path, reply, topology, items=ITEMS):
    kb = build_knowledge_base(items, tmp_path / "kb")
    with ScriptedServer(reply) as server:
        client = Client("m", server.url, cache=tmp_path, retries=0)
        return generate(kb, client, topologies=[topology], count=1, pictures=False)


DRAFTS = {
    Topology.IMAGE_INITIATED_CHAIN: draft(("p1", []), ("t1", [1])),
    Topology.TEXT_INITIATED_CHAIN: draft(("t1", []), ("p1", [1])),
    Topology.PARALLEL_IMAGE_TEXT_FORK: draft(("p1", []), ("t1", []), ("t2", [1, 2])),
    Topology.MULTI_IMAGES_FORK: draft(("p1", []), ("p2", []), ("t1", [1, 2])),
    Topology.TEXT_CHAIN: draft(("t1", []), ("t2", [1])),
}


@pytest.mark.parametrize("wanted", Topology)
def test_only_the_requested_shape_is_accepted(tmp_path, wanted):
    for written, reply in DRAFTS.items():
        result = generated(tmp_path / written, reply, wanted)
        assert [mcgraph.classify(chain) for chain in result.chains] == [wanted] * (written == wanted)
        assert result.rejected.total() == (written != wanted)


def test_a_chain_has_its_evidence_its_dependencies_and_the_questions_pictures(tmp_path):
    [chain] = generated(tmp_path, DRAFTS[Topology.MULTI_IMAGES_FORK], "Multi-Images Fork").chains
    assert [(step.evidence, step.depends_on) for step in chain.steps][1:] == [
        ([ITEMS[3]], []),
        ([ITEMS[0]], [1, 2]),
    ]
    assert chain.images == ["p1.png", "p2.png"]


@pytest.mark.parametrize(
    ("reply", "reason"),
    [
        (draft(("t1", []), ("t9", [1])), "it cites unknown evidence"),
        (draft(("t1", [2]), ("t2", [1])), "a step depends on one that isn't earlier"),
        (draft(("t1", [])), "it doesn't have the requested shape"),
        ("I would rather not.", "the reply holds no whole chain"),
    ],
)
def test_a_rejection_is_counted_with_its_reason(tmp_path, reply, reason):
    assert generated(tmp_path, reply, "text_chain").rejected == {reason: 1}


def test_an_outage_is_no_rejection(tmp_path):
    result = generated(tmp_path, refusal(500), "text_chain")
    assert (len(result.failures), result.rejected) == (1, {})


def test_a_shape_that_the_corpus_cannot_give_is_refused(tmp_path):
    with pytest.raises(InputError, match="pictures: 2"):
        generated(tmp_path, "", "multi_images_fork", ITEMS[:3])


def test_a_corpus_without_clusters_is_clustered_by_its_words(tmp_path):
    texts = ["violin strings", "violin bow", "bow rosin", "glacier ice", "ice sheet", "lonely"]
    topics = Topics(build_knowledge_base([Evidence(id=text, text=text) for text in texts], tmp_path))
    clusters = topics.sample(Needs(2, 0), 5, "seed")
    assert {frozenset(each.items) for each in clusters} == {frozenset(texts[:3]), frozenset(texts[3:5])}
    assert topics.sample(Needs(2, 0), 1, "seed") == clusters[:1]


def test_the_command_writes_loadable_gold_and_asks_nothing_twice(cli, demo_kb_folder):
    def model(request):
        first, second = re.findall(r"Passage with id (\S+)", text_of(request))[:2]
        return draft((first, []), (second, [1]), question=f"What links {first} and {second}?")

    command = ["generate", "--kb", demo_kb_folder, "-o", "new.jsonl", "--count", 2, "--model", "m"]
    with ScriptedServer(model) as server:
        summary = json.loads(cli(*command, "--base-url", server.url, "--json").stdout)
        assert "requested shape" in cli(*command, "--base-url", server.url).stdout
    assert (summary["asked"], summary["accepted"], len(server.requests)) == (10, 2, 10)
    assert any("data:image" in json.dumps(request) for request in server.requests)
    assert json.loads(cli("load", "new.jsonl", "--json").stdout)["loaded"] == 2
