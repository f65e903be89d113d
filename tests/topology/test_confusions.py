from mcgraph import Topology
from mcgraph.topology import confusion


def test_rollouts_are_counted_by_gold_then_own_topology_unless_unknown():
    pairs = [("multi_images_fork", "text_chain")] * 2 + [("multi_images_fork", None), ("text_chain", None)]
    counts = confusion({"topology": gold, "rollout_topology": rollout} for gold, rollout in pairs)
    assert counts == {"multi_images_fork": dict.fromkeys(map(str, Topology), 0) | {"text_chain": 2}}
