"""What the agent needs of a search engine."""

from pathlib import Path
from typing import Protocol

from mcgraph.chain import Evidence


class Retriever(Protocol):
    """The three searches. Each returns at most `k` results, best first, and is called from many threads."""

    def search_text(self, query: str, k: int, /) -> list[Evidence]:
        """Passages, by text."""

    def search_images(self, query: str, k: int, /) -> list[Evidence]:
        """Pictures, by text."""

    def search_by_image(self, image: Path, k: int, /) -> list[Evidence]:
        """Pictures like the one in this file."""
