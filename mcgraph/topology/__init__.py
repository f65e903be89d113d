"""Telling the five topologies apart."""

from mcgraph.chain import Chain, Topology
from mcgraph.topology.confusions import confusion
from mcgraph.topology.labels import label_conflict
from mcgraph.topology.learned import LearnedClassifier
from mcgraph.topology.structure import Classification, classify, explain

__all__ = [
    "Classification",
    "LearnedClassifier",
    "classify",
    "confusion",
    "explain",
    "label_conflict",
    "topology_of",
]


def topology_of(chain: Chain) -> Topology:
    """The label where the chain has one, else the classifier's. Reports group by this."""
    return chain.topology or classify(chain)
