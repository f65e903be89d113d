"""The one currency: a reasoning chain, with the same shape for gold and for rollouts."""

from __future__ import annotations

import re
from enum import Enum
from functools import lru_cache
from typing import TYPE_CHECKING, Annotated, Any
from unicodedata import normalize

from pydantic import (
    AfterValidator,
    BaseModel,
    BeforeValidator,
    Field,
    field_validator,
    model_validator,
)

if TYPE_CHECKING:
    import networkx as nx

MAX_STEPS = 2_000
MAX_RESULTS = 2_000
MAX_ID_LENGTH = 1_000


class Topology(str, Enum):
    """The five shapes of MC-Search. Each of the paper's spellings reads as one of them.

    >>> Topology("Parallel Visual-Textual Fork")
    <Topology.PARALLEL_IMAGE_TEXT_FORK: 'parallel_image_text_fork'>
    """

    IMAGE_INITIATED_CHAIN = "image_initiated_chain"
    TEXT_INITIATED_CHAIN = "text_initiated_chain"
    PARALLEL_IMAGE_TEXT_FORK = "parallel_image_text_fork"
    MULTI_IMAGES_FORK = "multi_images_fork"
    TEXT_CHAIN = "text_chain"

    def __str__(self) -> str:
        return self.value

    @classmethod
    def _missing_(cls, value: object) -> Topology | None:
        return _TOPOLOGY_BY_LETTERS.get(re.sub("[^a-z]", "", str(value).lower()))


_TOPOLOGY_BY_LETTERS = {topology.value.replace("_", ""): topology for topology in Topology} | {
    "textonlychain": Topology.TEXT_CHAIN,
    "parallelvisualtextualfork": Topology.PARALLEL_IMAGE_TEXT_FORK,
    "multiimagefork": Topology.MULTI_IMAGES_FORK,
    "parallelmultiimagefork": Topology.MULTI_IMAGES_FORK,
    "parallelmultiimagesfork": Topology.MULTI_IMAGES_FORK,
}


def _id_as_text(value: Any) -> Any:
    if isinstance(value, float) and value.is_integer():  # data frames save 7 as 7.0
        value = int(value)
    if type(value) is int:
        return str(value)
    return value.strip() if isinstance(value, str) else value


def _scalar_as_text(value: Any) -> Any:
    if isinstance(value, bool):
        return "yes" if value else "no"
    return str(value) if isinstance(value, int | float) else value


def _null_as_empty(value: Any) -> Any:
    return [] if value is None else value


@lru_cache(maxsize=64)
def _names_in(modality: str) -> tuple[str, ...]:
    return tuple(dict.fromkeys(filter(None, map(str.strip, modality.split(",")))))


Id = Annotated[str, Field(min_length=1, max_length=MAX_ID_LENGTH), BeforeValidator(_id_as_text)]
Text = Annotated[str, BeforeValidator(_scalar_as_text)]
Modality = Annotated[
    str, AfterValidator(lambda name: normalize("NFKC", name).strip(" .\t\r\n").lower() or None)
]


class _Record(BaseModel):
    """Keeps the fields that it doesn't know in `metadata`."""

    @model_validator(mode="before")
    @classmethod
    def _keep_unknown_fields(cls, data: Any) -> Any:
        return cls._with_metadata(data)

    @classmethod
    def _with_metadata(cls, data: Any) -> Any:
        known = cls.__pydantic_fields__
        if not isinstance(data, dict) or (data.keys() <= known.keys() and "metadata" not in data):
            return data
        given = data.get("metadata")
        metadata = given if isinstance(given, dict) else {} if given is None else {"metadata": given}
        unknown = {key: value for key, value in data.items() if key not in known}
        return {key: data[key] for key in data if key in known} | {"metadata": metadata | unknown}


class Evidence(_Record):
    """A passage or a picture. A bare id stands for `{"id": ...}`."""

    id: Id | None = None
    title: Text | None = None
    text: Text | None = None
    image: str | None = None
    """The picture's path."""
    metadata: dict[str, Any] = Field(default_factory=dict)

    @model_validator(mode="before")
    @classmethod
    def _keep_unknown_fields(cls, data: Any) -> Any:
        return {"id": data} if isinstance(data, str | int | float) else cls._with_metadata(data)

    @model_validator(mode="after")
    def _check_not_blank(self) -> Evidence:
        if not (self.id or self.title or self.text or self.image):
            raise ValueError("evidence needs an id, a title, a text or an image")
        return self


class Step(_Record):
    """One hop. In a rollout, one retrieval that was carried out."""

    subquestion: Text | None = None
    query: Text | None = None
    modality: Modality | None = None
    evidence: Annotated[list[Evidence], Field(max_length=MAX_RESULTS, fail_fast=True)] | None = None
    """In rank order. `[]`: the step found nothing. `None`: the log doesn't tell."""
    answer: Text | None = None
    depends_on: list[int] | None = None
    """Earlier positions, from 1. `[]`: on nothing. `None`: not stated."""
    thought: str | None = None
    metadata: dict[str, Any] = Field(default_factory=dict)

    @property
    def modalities(self) -> tuple[str, ...]:
        """Usually one; a step marked `image, text` has two, and an unmarked step has none."""
        return _names_in(self.modality or "")

    @property
    def asks(self) -> str:
        """The sub-question or, where there is none, the query."""
        return self.subquestion or self.query or ""


class Chain(_Record):
    """A question with the steps that lead to its answer. In a rollout, `answer` is the prediction."""

    id: Id | None = None
    question: Text | None = None
    answer: Text | None = None
    aliases: Annotated[list[Text], BeforeValidator(_null_as_empty)] = Field(default_factory=list)
    topology: Topology | None = None
    """The file's label. `mcgraph.classify` derives one from the steps."""
    images: Annotated[list[Id], BeforeValidator(_null_as_empty)] = Field(default_factory=list)
    """The pictures that come with the question, as paths or evidence ids."""
    steps: Annotated[list[Step], Field(max_length=MAX_STEPS, fail_fast=True)] | None = None
    """`[]`: there were none. `None`: the log doesn't tell."""
    unfinished: bool = False
    """The agent stopped before it answered. The rollout is scored as it stands."""
    failure: str | None = None
    """Why the rollout couldn't be made, such as an outage. It has no scores."""
    metadata: dict[str, Any] = Field(default_factory=dict)

    @field_validator("topology", mode="before")
    @classmethod
    def _read_any_spelling(cls, label: Any) -> Any:
        return (Topology._missing_(label) or label or None) if isinstance(label, str) else label

    @model_validator(mode="after")
    def _check_identity_and_order(self) -> Chain:
        if not (self.id or self.question):
            raise ValueError("a chain needs an id or a question")
        for position, step in enumerate(self.steps or (), 1):
            for earlier in step.depends_on or ():
                if not 1 <= earlier < position:
                    raise ValueError(
                        f"steps[{position}].depends_on: {earlier} is not an earlier step "
                        "(positions start at 1, and dependencies can't form a cycle)"
                    )
        return self

    @property
    def name(self) -> str:
        """What a message calls this chain: its id, else its question."""
        return self.id or self.question or ""

    @property
    def hops(self) -> list[int]:
        """For gold, the positions of the retrievals: the steps with evidence, or all if none has any."""
        steps = self.steps or []
        with_evidence = [position for position, step in enumerate(steps, 1) if step.evidence]
        return with_evidence or list(range(1, len(steps) + 1))

    def to_json(self) -> str:
        """The native record, on one line."""
        return self.model_dump_json(exclude_defaults=True)

    def to_networkx(self) -> nx.MultiDiGraph[str]:
        """The typed graph that a store holds. Nodes have a `label`, and edges a `type`."""
        from mcgraph.graph import chain_to_networkx

        return chain_to_networkx(self)

    def _repr_svg_(self) -> str:
        from mcgraph.drawing import draw

        return draw(self, "svg")
