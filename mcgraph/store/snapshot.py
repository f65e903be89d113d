"""Reading the published parts of a store."""

from collections.abc import Iterator
from typing import Any

from pydantic_core import from_json

from mcgraph.chain import Chain
from mcgraph.errors import InputError, NotFoundError, StoreError, name_some
from mcgraph.graph.rows import Row
from mcgraph.store.engine import Session
from mcgraph.store.parts import REVIEWS, Contents, PartInfo, Reviews, RunInfo

DEFAULT_DATASET = "default"


class Snapshot:
    """The store as a session sees it, kept to one dataset."""

    def __init__(self, session: Session, dataset: str | None) -> None:
        self.session = session
        self._wanted = dataset
        self.refresh()

    def refresh(self) -> None:
        rows = self.session.find("Part", "", ["live", "info"])
        parts = [(row["live"], PartInfo.model_validate_json(row["info"])) for row in rows]
        self.published = [part for live, part in parts if live]
        self.unpublished = [part for live, part in parts if not live]

    @property
    def datasets(self) -> list[str]:
        return sorted({part.dataset for part in self.published})

    @property
    def dataset(self) -> str:
        if self._wanted is None and len(self.datasets) > 1:
            raise InputError(f"the store holds several datasets ({name_some(self.datasets)}); pass --dataset")
        return self._wanted or next(iter(self.datasets), DEFAULT_DATASET)

    @property
    def parts(self) -> dict[str | None, PartInfo]:
        """The dataset's parts by run name, with the gold under `None`."""
        dataset = self.dataset
        return {
            part.run.name if part.run else None: part for part in self.published if part.dataset == dataset
        }

    @property
    def runs(self) -> list[RunInfo]:
        return sorted((part.run for part in self.parts.values() if part.run), key=lambda run: run.name)

    def part(self, run: str | None) -> PartInfo:
        parts = self.parts
        if None not in parts:
            if self.datasets:
                raise NotFoundError(
                    f"no dataset is named {self.dataset}; there is {name_some(self.datasets)}"
                )
            raise NotFoundError("the store holds no gold chains; load them first: mcgraph load GOLD_FILE")
        if run not in parts:
            known = name_some((info.name for info in self.runs), most=10) or "none"
            raise NotFoundError(f"no run is named {run}; stored runs: {known}")
        return parts[run]

    def run(self, name: str) -> RunInfo:
        info = self.part(name).run
        if info is None:
            raise InputError("name a run")
        return info

    def chain(self, run: str | None, id: str) -> Chain:
        for row in self.session.find("Record", self.part(run).prefix, ["chain"], str(id)):
            return Chain.model_validate_json(row["chain"])
        if run:
            raise NotFoundError(f"run {run} has no rollout for question {id}")
        ids = [row["id"] for row in self._records(None, "id")]
        likely = [known for known in ids if str(id).lower() in known.lower()] or ids
        raise NotFoundError(f"no question has the id {id}; there is {name_some(likely, most=3)}")

    def chains(self, run: str | None) -> dict[str, Chain]:
        return {
            row["id"]: Chain.model_validate_json(row["chain"]) for row in self._records(run, "id", "chain")
        }

    def results(self, run: str) -> list[dict[str, Any]]:
        return [from_json(row["result"]) for row in self._records(run, "result")]

    def reviews(self, run: str | None) -> dict[str, Reviews]:
        rows = self._records(run, "id", "reviews") if self.part(run).reviewed else []
        return {row["id"]: REVIEWS.validate_json(row["reviews"]) for row in rows if row["reviews"]}

    def contents(self, run: str | None) -> Contents:
        return Contents(self.chains(run), self.reviews(run))

    def stored_runs(self) -> Iterator[tuple[RunInfo, Contents]]:
        """Each run in turn, so that one at a time is in memory."""
        return ((run, self.contents(run.name)) for run in self.runs)

    def _records(self, run: str | None, *columns: str) -> list[Row]:
        part = self.part(run)
        rows = self.session.find("Record", part.prefix, ["uid", *columns])
        if len(rows) != part.n:
            raise StoreError(
                f"{f'run {run}' if run else 'the gold'} has {len(rows):,} of its {part.n:,} records; "
                "drop it and load its files again"
            )
        return sorted(rows, key=lambda row: (len(row["uid"]), row["uid"]))  # the order of loading
