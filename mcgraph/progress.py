"""How long jobs tell their caller where they are."""

from collections.abc import Callable, Collection, Iterator
from typing import TypeVar

T = TypeVar("T")

OnProgress = Callable[[str, int, int | None], None]
"""Called with the stage's name, the items done and, where it is known, their total."""


def tracked(items: Collection[T], stage: str, progress: OnProgress | None) -> Iterator[T]:
    """Yield the items, and report each as done."""
    for done, item in enumerate(items, 1):
        yield item
        if progress:
            progress(stage, done, len(items))
