from collections import Counter

from hypothesis import given
from hypothesis import strategies as st

from mcgraph import Topology
from mcgraph.training.splits import held_out
from tests.chains import chain, step


def test_each_topology_gives_its_share_whatever_the_order():
    gold = [
        chain(f"{topology} {n}", step(f"{topology} {n}"), topology=topology)
        for size, topology in enumerate(Topology, 1)
        for n in range(10 * size)
    ]
    test = held_out(gold, 0.2, seed=0)
    assert sorted(Counter(name.split()[0] for name in test).values()) == [2, 4, 6, 8, 10]
    assert held_out(gold[::-1], 0.2, seed=0) == test != held_out(gold, 0.2, seed=1)


def test_small_topologies_still_make_up_a_test_set():
    gold = [chain(f"{kind} {n}", step(f"{kind} {n}"), topology=kind) for kind in Topology for n in range(4)]
    assert len(held_out(gold, 0.1, seed=0)) == 2


@given(
    st.lists(st.lists(st.integers(0, 60), min_size=1, max_size=3), max_size=30),
    st.sampled_from(["id", "title", "text"]),
)
def test_no_evidence_is_on_both_sides(cited, key):
    gold = [chain(n, *(step({key: str(item)}) for item in items)) for n, items in enumerate(cited)]
    test = held_out(gold, 0.3, seed=0)
    sides = [
        {i for n, items in enumerate(cited) for i in items if (str(n) in test) == side} for side in (0, 1)
    ]
    assert sides[0].isdisjoint(sides[1])
    assert sides[0] or not gold
