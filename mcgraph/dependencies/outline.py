"""The part of a chain that its dependencies follow from, frozen so that results can be cached."""

from typing import Literal, NamedTuple

from mcgraph.chain import Chain, Step


class Dependency(NamedTuple):
    """Step `step` needs the earlier step `on`."""

    step: int
    on: int
    basis: Literal["explicit", "entity", "sequence"]
    words: str | None = None
    """The words that show it."""


class StepOutline(NamedTuple):
    asks: str
    answer: str
    stated: tuple[int, ...] | None
    is_image: bool
    picture: str | None
    """What tells an image step's picture from another, if the chain says."""
    has_query: bool


class Outline(NamedTuple):
    question: str
    pictures: int
    """How many pictures the question is about."""
    steps: tuple[StepOutline, ...]


def outline_of(chain: Chain) -> Outline:
    return Outline(chain.question or "", _pictures(chain), tuple(map(_step_outline, chain.steps or ())))


def _pictures(chain: Chain) -> int:
    # An MC-Search record lists its pictures even when, unmentioned, they aren't shown to the agent.
    listed = chain.images or chain.metadata.get("image_ids") or chain.metadata.get("image_id")
    return len(listed) if isinstance(listed, list) else 0


def _step_outline(step: Step) -> StepOutline:
    is_image = step.modality not in (None, "text") and "image" in step.modalities
    shown = step.evidence[0] if is_image and step.evidence else None
    return StepOutline(
        step.asks,
        step.answer or "",
        None if step.depends_on is None else tuple(step.depends_on),
        is_image,
        (shown.id or shown.image or shown.title or shown.text) if shown else None,
        bool(step.query),
    )
