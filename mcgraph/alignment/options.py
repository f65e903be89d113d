"""The settings that change how a rollout is aligned."""

from dataclasses import dataclass
from typing import get_args

from mcgraph.alignment.evidence import EvidenceKey
from mcgraph.errors import InputError


@dataclass(frozen=True)
class AlignOptions:
    top_k: int | None = None
    """Count only the first K results of each step."""
    match: EvidenceKey | None = None
    """Compare evidence by this key, and not by the best one that both sides have."""
    strict_order: bool = False
    """Let dependencies that rest on order or wording alone make an order error too."""
    embeddings: str | None = None
    """A sentence-embedding model, for intent, support and soft HPS."""

    def __post_init__(self) -> None:
        if self.top_k is not None and self.top_k < 1:
            raise InputError(f"top_k must be at least 1, not {self.top_k}")
        if self.match not in (None, *get_args(EvidenceKey)):
            raise InputError(f"match must be id, title or text, not {self.match!r}")
