"""The settings of a fine-tuning. Rate, epochs and batch default to the paper's for Qwen2.5-VL-7B."""

import math
from dataclasses import dataclass

from mcgraph.errors import InputError


@dataclass(frozen=True)
class TrainOptions:
    epochs: float = 2.0
    max_steps: int | None = None
    """Stop after this many updates, whatever `epochs` says."""
    learning_rate: float = 1e-4
    batch_size: int = 1
    """For each device."""
    accumulation: int = 8
    rank: int = 16
    max_length: int = 8_192
    """In tokens of text. A longer dialogue is left out, since a cut one would lose its answer."""
    bf16: bool | None = None
    """By default, on a GPU that has it."""
    seed: int = 0

    def __post_init__(self) -> None:
        for name in (
            "epochs",
            "max_steps",
            "learning_rate",
            "batch_size",
            "accumulation",
            "rank",
            "max_length",
        ):
            if (value := getattr(self, name)) is not None and not 0 < value < math.inf:
                raise InputError(f"{name} must be above 0, not {value}")
        if not 0 <= self.seed < 2**32:
            raise InputError(f"seed must be from 0 to {2**32 - 1}, not {self.seed}")
