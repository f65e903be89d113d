"""What each topology asks of a cluster and of the model, and whether a chain has its shape."""

from typing import NamedTuple

from mcgraph.chain import Chain, Topology
from mcgraph.generation.clusters import Needs
from mcgraph.topology import classify, label_conflict


class Shape(NamedTuple):
    needs: Needs
    description: str
    is_linear: bool = False


SHAPES = {
    Topology.IMAGE_INITIATED_CHAIN: Shape(
        Needs(passages=1, pictures=1),
        "The first step reads a picture. Every later step reads a passage, and depends on the one before.",
        is_linear=True,
    ),
    Topology.TEXT_INITIATED_CHAIN: Shape(
        Needs(passages=1, pictures=1),
        "The first step reads a passage, and a later one a picture. Each step depends on the one before it.",
        is_linear=True,
    ),
    Topology.PARALLEL_IMAGE_TEXT_FORK: Shape(
        Needs(passages=1, pictures=1),
        "One branch starts from a picture and another from a passage. Neither depends on the other, and a "
        "last step or the answer needs both.",
    ),
    Topology.MULTI_IMAGES_FORK: Shape(
        Needs(passages=0, pictures=2),
        "Two branches start from two different pictures. Neither depends on the other, and a last step or "
        "the answer needs both.",
    ),
    Topology.TEXT_CHAIN: Shape(
        Needs(passages=2, pictures=0),
        "Every step reads a passage. A step depends on the one before it, or opens a branch of its own.",
    ),
}


def has_shape(chain: Chain, topology: Topology) -> bool:
    steps = chain.steps or []
    if len(steps) < 2 or classify(chain) != topology or label_conflict(chain):
        return False
    follows = (position in (step.depends_on or ()) for position, step in enumerate(steps[1:], 1))
    return not SHAPES[topology].is_linear or all(follows)
