"""Telling the five topologies apart."""

from mcgraph.chain import Chain, Topology
from mcgraph.dependencies import prerequisites
from mcgraph.topology.confusions import confusion
from mcgraph.topology.labels import label_conflict

__all__ = ["classify", "confusion", "label_conflict", "topology_of"]


def classify(chain: Chain) -> Topology:
    """The topology that the chain's steps have, whatever its label says."""
    steps = chain.steps or []
    images = [position for position, step in enumerate(steps, 1) if "image" in step.modalities]
    if not images:
        return Topology.TEXT_CHAIN
    needs = prerequisites(chain, strict=True)
    roots = [position for position, step in enumerate(steps, 1) if not needs[position]]
    if len(set(roots) & set(images)) > 1:
        return Topology.MULTI_IMAGES_FORK
    if len(roots) > 1 and set(roots) & set(images):
        return Topology.PARALLEL_IMAGE_TEXT_FORK
    return Topology.IMAGE_INITIATED_CHAIN if images[0] == 1 else Topology.TEXT_INITIATED_CHAIN


def topology_of(chain: Chain) -> Topology:
    """The label where the chain has one, else the classifier's. Reports group by this."""
    return chain.topology or classify(chain)
