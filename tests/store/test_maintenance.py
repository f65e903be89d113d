import pytest

import mcgraph
from mcgraph.errors import InputError
from mcgraph.reviews import Judgement

BAD = "MATCH (:Run {dataset: $dataset, name: 'bad'})-[:PRODUCED]->(c:Chain)"


@pytest.mark.parametrize(
    ("damage", "problem"),
    [
        (f"{BAD} SET c.f1 = 0.123", "run bad: 2 of 2 Chain nodes"),
        (f"{BAD}-[:HAS_STEP]->(s) DETACH DELETE s", "run bad: 5 of 5 SubQuestion nodes"),
        (f"{BAD}<-[link:HAS_CHAIN]-() DELETE link", "run bad: 2 of 2 HAS_CHAIN relationships"),
        (
            f"{BAD}-[:HAS_STEP]->(s {{position: 4}}) CREATE (s)-[:NEXT]->(s)",
            "1 NEXT relationships come from no",
        ),
        ("MATCH (d:Dataset {name: $dataset}) DETACH DELETE d", "the gold: 1 of 1 Dataset nodes"),
    ],
)
def test_a_damaged_graph_is_noticed_and_rebuilt(loaded, damage, problem):
    before = loaded.query("missed_steps"), loaded.query("topology_counts"), loaded.results("bad")
    loaded.query(damage, write=True)
    assert problem in "\n".join(loaded.check())
    loaded.rebuild()
    assert loaded.check() == []
    assert (loaded.query("missed_steps"), loaded.query("topology_counts"), loaded.results("bad")) == before


def test_a_copy_there_and_back_changes_nothing(loaded, tmp_path):
    def state(db):
        return db.gold(), db.runs(), db.rollouts("bad"), db.results("bad"), db.judgements("good")

    loaded.save_judgements("good", [Judgement(id="line", judge="j", accuracy=4)])
    before = state(loaded)
    copy = mcgraph.open(tmp_path / "copy.db")
    assert loaded.copy_to(copy) == [loaded.dataset]
    with pytest.raises(InputError, match="--replace"):
        copy.copy_to(loaded)
    loaded.drop_dataset()
    copy.copy_to(loaded)
    assert state(copy) == state(loaded) == before
