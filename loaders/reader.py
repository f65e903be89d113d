"""From files to chains: finding each file's format, reading its records and keeping each chain once."""

import warnings
from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from itertools import chain as concatenate

from pydantic import ValidationError

from mcgraph.chain import Chain
from mcgraph.collector import collector_paused
from mcgraph.errors import InputError, McgraphWarning, name_some
from mcgraph.fields import Fields, plain_error
from mcgraph.loaders.corpus import fill_evidence
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats.planrag import CACHE
from mcgraph.loaders.formats.predictions import IDS, failed_rollout
from mcgraph.loaders.mapping import FieldMapping, MappingLike
from mcgraph.loaders.recognition import Recognised, format_named, recognise
from mcgraph.loaders.records import OnInvalid, Record, UnknownFormatError, records_of, refuse
from mcgraph.loaders.sources import Paths, Source, find_sources
from mcgraph.progress import OnProgress


@dataclass
class Reading:
    """What came of reading some files."""

    as_rollouts: bool | None
    chains: list[Chain] = field(default_factory=list)
    formats: dict[str, str] = field(default_factory=dict)
    """The title of each format found, by its name."""
    skipped: list[str] = field(default_factory=list)
    """Why each invalid record was left out."""
    holds_both: bool = False
    """A file holds gold and predictions, and only one of them was read."""


@dataclass(frozen=True)
class Reader:
    """The options of `read_gold` and `read_rollouts`."""

    format: str | None = None
    mapping: MappingLike | None = None
    corpus: Paths | None = None
    search_tools: Collection[str] = ()
    skip_invalid: bool = False

    @collector_paused()
    def read(self, paths: Paths, as_rollouts: bool | None, progress: OnProgress | None = None) -> Reading:
        """Read gold or rollouts; with `None`, whichever the first file looks like."""
        if self.mapping and self.format not in (None, "native"):
            raise InputError("give --map or --format, not both")
        mapping = FieldMapping(self.mapping) if self.mapping else None
        forced = mapping.format if mapping else format_named(self.format) if self.format else None
        reading = Reading(as_rollouts)
        on_invalid = (lambda error: reading.skipped.append(str(error))) if self.skip_invalid else refuse
        distinct = _Distinct(reading)
        sources = _without_side_files(find_sources(paths))
        for source in sources:
            for record, chain in self._chains(source, forced, reading, on_invalid):
                distinct.add(chain, record, on_invalid)
                if progress and len(reading.chains) % 50 == 0:
                    progress("Reading", len(reading.chains), None)
        if not reading.chains:
            names = name_some((source.name for source in sources), 3) or "no file was given"
            raise InputError(
                f"no record can be read: {reading.skipped[0]}"
                if reading.skipped
                else f"{names}: there are no records"
            )
        if mapping:
            mapping.check_used()
        distinct.warn_of_repeats()
        if self.corpus:
            fill_evidence(reading.chains, self.corpus, progress)
        return reading

    def _chains(
        self, source: Source, forced: Format | None, reading: Reading, on_invalid: OnInvalid
    ) -> Iterator[tuple[Record, Chain]]:
        stream = records_of(source, on_invalid)
        try:
            found = recognise(stream, source.name, reading.as_rollouts, forced)
        except UnknownFormatError:
            if not source.in_folder:
                raise
            _warn(f"{source.name}: passed over, since it holds no chains that mcgraph knows")
            return
        if found:
            reading.as_rollouts = found.as_rollouts
            reading.formats[found.format.name] = found.format.title
            reading.holds_both |= found.holds_both
            tools = [self.search_tools] if isinstance(self.search_tools, str) else self.search_tools
            context = Context(source.path, tools)
            yield from _read(concatenate(found.sample, stream), found, context, on_invalid)
            for note in context.notes:
                _warn(f"{source.name}: {note}")


def _read(
    records: Iterator[Record], found: Recognised, context: Context, on_invalid: OnInvalid
) -> Iterator[tuple[Record, Chain]]:
    gather = found.format.gather
    for record in gather(records) if gather else records:
        fields = Fields(record.data)
        if record.key and not fields.has(*IDS):
            fields = Fields({**record.data, "id": record.key})
        try:
            failed = found.as_rollouts and fields.peek("error") and not found.format.recognises(fields)
            yield record, failed_rollout(fields) if failed else found.read(fields, context)
        except InputError as error:
            on_invalid(record.error(error))
        except ValidationError as error:
            on_invalid(record.error(plain_error(error)))


class _Distinct:
    """Keeps an identical repeat once, lets a retry take a failure's place, and refuses other repeats."""

    def __init__(self, reading: Reading) -> None:
        self._reading = reading
        self._first: dict[tuple[str | None, str], tuple[int, str]] = {}
        self._versions: set[str] = set()
        self._repeats: list[str] = []

    def add(self, chain: Chain, record: Record, on_invalid: OnInvalid) -> None:
        chains = self._reading.chains
        index, place = self._first.setdefault((chain.id, chain.name), (len(chains), record.place))
        if index == len(chains):
            chains.append(chain)
        elif chain == chains[index] or chain.to_json() in self._versions:
            self._repeats.append(record.place)
        elif chains[index].failure:
            chains[index] = chain
        elif self._reading.as_rollouts and not chain.id:  # the same words may ask about different pictures
            self._versions.add(chain.to_json())
            chains.append(chain)
        else:
            what = f"the id {chain.id}" if chain.id else "the question"
            on_invalid(record.error(f"{what} is repeated, with other content than in {place}"))

    def warn_of_repeats(self) -> None:
        if count := len(self._repeats):
            more = f" and {count - 1:,} more" if count > 1 else ""
            _warn(f"{self._repeats[0]}{more}: an exact repeat of an earlier record, kept once")


def _without_side_files(sources: list[Source]) -> list[Source]:
    kept = [source for source in sources if not (source.path and source.path.name == CACHE)]
    if sources and not kept:
        raise InputError(
            f"{sources[0].name}: a side file, which is read with the log beside it; give that log"
        )
    return kept


def _warn(message: str) -> None:
    warnings.warn(message, McgraphWarning, stacklevel=2)
