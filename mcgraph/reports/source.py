"""What a report reads. `mcgraph.Database` is one such source."""

from collections.abc import Mapping, Sequence
from typing import Any, Protocol

from mcgraph.alignment import Alignment
from mcgraph.chain import Chain
from mcgraph.reviews import Judgement

Result = dict[str, Any]
"""An alignment, as `Alignment.to_dict()` gives it."""


class Run(Protocol):
    @property
    def name(self) -> str: ...

    @property
    def metadata(self) -> Mapping[str, Any]: ...


class Source(Protocol):
    def gold(self) -> Sequence[Chain]: ...

    def runs(self) -> Sequence[Run]: ...

    def results(self, run: str, /) -> Sequence[Result]: ...

    def alignments(self, run: str, **overrides: Any) -> Sequence[Alignment]: ...

    def judgements(self, run: str, /) -> Sequence[Judgement]: ...

    def rollouts(self, run: str, /) -> Sequence[Chain]: ...
