"""Which format a file is in, and whether it holds gold or rollouts, from its first records' keys."""

import warnings
from collections.abc import Callable, Iterator
from functools import cache
from importlib.metadata import entry_points
from itertools import islice
from typing import NamedTuple

from mcgraph.chain import Chain
from mcgraph.errors import InputError, McgraphWarning, name_some
from mcgraph.fields import Fields
from mcgraph.loaders.format import Context, Format
from mcgraph.loaders.formats import BUILT_IN, STEPLESS, native
from mcgraph.loaders.records import Record, UnknownFormatError

ENTRY_POINTS = "mcgraph.formats"
_SAMPLE = 20  # a log may open with some rollouts that failed before they wrote anything


class Recognised(NamedTuple):
    format: Format
    as_rollouts: bool
    read: Callable[[Fields, Context], Chain]
    sample: list[Record]
    """The records that were taken from the stream."""
    holds_both: bool


@cache
def formats() -> list[Format]:
    """Other packages' formats, then ours: the first to recognise a record reads it."""
    added = []
    for entry in entry_points(group=ENTRY_POINTS):
        try:
            format = entry.load()
        except Exception as error:  # another package's fault must not stop our own formats
            warnings.warn(f"the format {entry.value} can't be loaded: {error}", McgraphWarning, stacklevel=2)
        else:
            added.append(format)
    return [*added, *BUILT_IN]


def format_named(name: str) -> Format:
    for format in formats():
        if format.name == name.lower():
            return format
    raise InputError(
        f"no format is named {name!r}; choose from {', '.join(sorted(f.name for f in formats()))}"
    )


def recognise(
    records: Iterator[Record], file: str, as_rollouts: bool | None, forced: Format | None
) -> Recognised | None:
    """`None` if the file has no records."""
    sample: list[Record] = []
    matches: list[Format] = []
    for record in islice(records, _SAMPLE):
        sample.append(record)
        fields = Fields(record.data)
        found = [forced] if forced else [format for format in formats() if format.recognises(fields)]
        settled = any(_settles(format, as_rollouts) for format in found)
        matches = found if settled or not matches else matches
        if settled or forced:
            break
    if not sample:
        return None
    if not matches:
        if not any(native.could_be_chain(Fields(record.data), record.key) for record in sample):
            keys = name_some(sample[0].data, 8) or "none"
            raise UnknownFormatError(
                f"{sample[0].place}: no known format has these keys: {keys}. "
                "--map says which field is which, such as --map question=prompt"
            )
        matches = [native.FORMAT]

    gold = next((format for format in matches if format.gold), None)
    rollout = next((format for format in matches if format.rollout), None)
    if as_rollouts is None:
        ambiguous = gold is not None and gold is rollout
        as_rollouts = native.looks_like_rollout(Fields(sample[-1].data)) if ambiguous else rollout is not None
    format = rollout if as_rollouts else gold
    read = format and (format.rollout if as_rollouts else format.gold)
    if format and read:
        both = bool(gold and rollout and gold is not rollout and gold is not native.FORMAT)
        return Recognised(format, as_rollouts, read, sample, both)
    if as_rollouts:
        raise InputError(
            f"{file} holds gold chains ({matches[0].title}) and no predictions; "
            "load it without --run, or with read_gold"
        )
    raise InputError(
        f"{file} holds an agent's rollouts ({matches[0].title}), not gold; "
        "load it with --run NAME, or with read_rollouts"
    )


def _settles(format: Format, as_rollouts: bool | None) -> bool:
    """Whether a record in this format leaves no reason to look at the next."""
    return format not in STEPLESS and bool(format.gold if as_rollouts is False else format.rollout)
