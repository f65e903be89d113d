"""The settings that change what HAVE keeps."""

from dataclasses import dataclass

from mcgraph.errors import InputError


@dataclass(frozen=True)
class VerifyOptions:
    threshold: float = 0.05
    """A hop whose Util is under this has no use of its own."""
    max_redundant: int = 2
    """A chain with more redundant hops is dropped."""
    quality: bool = True
    """Whether the model gives the four quality scores."""
    min_quality: int = 3
    """With any score under this, the answer is revised; if that doesn't help, the chain is dropped."""

    def __post_init__(self) -> None:
        if not 0 < self.threshold <= 1:
            raise InputError(f"threshold must be above 0 and at most 1, not {self.threshold}")
        if self.max_redundant < 0:
            raise InputError(f"max_redundant must be at least 0, not {self.max_redundant}")
        if not 1 <= self.min_quality <= 5:
            raise InputError(f"min_quality must be from 1 to 5, not {self.min_quality}")
