"""A store is made of parts: a dataset's gold is one, and each run is one. A part is never edited in place."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from pydantic import BaseModel, Field, TypeAdapter

from mcgraph.alignment import Alignment, AlignOptions, EvidenceKey
from mcgraph.alignment.keys import KeyChoice, choose_key
from mcgraph.alignment.support import logs_passages
from mcgraph.chain import Chain
from mcgraph.reviews import Judgement, Verdict

Reviews = list[Judgement | Verdict]
REVIEWS = TypeAdapter(Reviews)


class RunInfo(BaseModel):
    """A stored run, without its rollouts."""

    name: str
    n: int = 0
    options: AlignOptions = AlignOptions()
    metadata: dict[str, Any] = Field(default_factory=dict)
    """Whatever made the run: the model, its prompt and its settings."""
    evidence_key: EvidenceKey | None = None
    evidence_reason: str | None = None
    """Why the run's evidence can't be compared with the gold's."""
    logs_passages: bool = False

    def fitted_to(self, pairs: Sequence[tuple[Chain, Chain]]) -> "RunInfo":
        """With what only the whole run's (rollout, gold) pairs can tell."""
        key, reason = choose_key(pairs, self.options.match)
        passages = any(logs_passages(rollout) for rollout, _ in pairs)
        found = {"evidence_key": key, "evidence_reason": reason, "logs_passages": passages}
        return self.model_copy(update={"n": len(pairs), **found})

    def align(self, rollout: Chain, gold: Chain) -> Alignment:
        key = KeyChoice(self.evidence_key, self.evidence_reason)
        return Alignment(rollout, gold, self.options, key, self.logs_passages)


class PartInfo(BaseModel):
    """A part's entry in the catalogue. `run` is `None` for gold."""

    prefix: str = Field(default_factory=lambda: f"{secrets.token_hex(5)}/")
    dataset: str
    n: int
    reviewed: int = 0
    run: RunInfo | None = None


@dataclass
class Contents:
    """All that a part is rebuilt from. Both dicts are keyed by question id."""

    chains: dict[str, Chain] = field(default_factory=dict)
    reviews: dict[str, Reviews] = field(default_factory=dict)
