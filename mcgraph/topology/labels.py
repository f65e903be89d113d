"""Labels that no reading of the chain can bear out."""

from mcgraph.chain import Chain, Topology


def label_conflict(chain: Chain) -> str | None:
    """How the chain's modalities rule out its label, or `None` if they allow it.

    Dependencies play no part, so this never rests on a reading of the words. A step of unknown
    modality gets the benefit of the doubt.

    >>> label_conflict(Chain(id="1", topology="multi_images_fork", steps=[{"modality": "image"}]))
    'it has only one image step'
    """
    if not chain.topology or not chain.steps:
        return None
    modalities = [step.modalities for step in chain.steps]
    if chain.topology is Topology.TEXT_CHAIN:
        images = (position for position, names in enumerate(modalities, 1) if "image" in names)
        return next((f"step {position} is an image step" for position in images), None)

    may_be_image = [not names or "image" in names for names in modalities]
    may_be_text = [names != ("image",) for names in modalities]
    if not any(may_be_image):
        return "it has no image step"
    if chain.topology is Topology.MULTI_IMAGES_FORK:
        return "it has only one image step" if sum(may_be_image) < 2 else None
    if chain.topology is Topology.IMAGE_INITIATED_CHAIN:
        return None if may_be_image[0] else "its first step is not an image step"
    if not any(may_be_text):
        return "it has no text step"
    if chain.topology is Topology.TEXT_INITIATED_CHAIN and not may_be_text[0]:
        return "its first step is an image step"
    return None
