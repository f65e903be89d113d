"""Any file as a stream of JSON objects: JSON Lines, an array, keyed records, Parquet or transcripts."""

import gzip
import io
import json
import re
import zlib
from collections.abc import Callable, Iterator
from functools import reduce
from itertools import chain, count
from pathlib import Path
from typing import Any, NamedTuple, NoReturn

from mcgraph.errors import InputError
from mcgraph.fields import Fields, plain_key, wrong_type
from mcgraph.loaders.json_stream import JsonStream, TooLongError
from mcgraph.loaders.parquet import parquet_rows
from mcgraph.loaders.plain_text import TRANSCRIPT_START, transcripts
from mcgraph.loaders.sources import Paths, Source, find_sources, open_source

OnInvalid = Callable[[InputError], None]
"""Called for a record that can't be read. If it returns, reading goes on."""

_OWN_FIELDS = ("id", "question", "query", "answer", "steps", "messages")
_WRAPPERS = ("data", "records", "results", "examples", "items", "rows", "questions", "chains", "rollouts")
# An object whose first value is an object, or that has a wrapper's list before any other list or object.
_RECORDS_AHEAD = re.compile(
    rf'{{\s*"[^"]*"\s*:\s*{{|{{[^[{{]{{0,9999}}"(?:{"|".join(_WRAPPERS)})"\s*:\s*\[', re.I
)
_FIELD_NAME = re.compile("[A-Za-z_]{3,}")
_STARTS_WITH_PATH = re.compile(r"[\w.\[\]-]+: ")


class UnknownFormatError(InputError):
    """The file holds nothing that mcgraph knows."""


class Record(NamedTuple):
    data: dict[str, Any]
    place: str
    """The file and the record's number, from 1."""
    key: str | None = None
    """Its key, in a file that is one object of records."""

    def error(self, problem: object) -> InputError:
        """The problem, with this record's place before it."""
        return InputError(f"{self.place}{',' if _STARTS_WITH_PATH.match(str(problem)) else ':'} {problem}")


def refuse(error: InputError) -> NoReturn:
    raise error from None


def read_records(paths: Paths, on_invalid: OnInvalid = refuse) -> Iterator[Record]:
    """The records of files, folders, globs or `-`, one at a time.

    A file of plain-text transcripts gives `{"transcript": text}` for each, and a bare list of chat messages
    gives `{"messages": [...]}`.
    """
    for source in find_sources(paths):
        yield from records_of(source, on_invalid)


def read_object(path: Path) -> Iterator[tuple[str, Any]]:
    """The members of a file that is one JSON object, one at a time."""
    with open_source(Source(path)) as binary:
        stream = _decoded(binary)
        try:
            for key in _keys(stream):
                yield key, stream.value()
        except InputError as error:
            raise InputError(f"{path}, line {stream.line}: {error}") from None


def records_of(source: Source, on_invalid: OnInvalid = refuse) -> Iterator[Record]:
    numbers = count(1)
    for value, line, key in _values(source, on_invalid):
        number = next(numbers)
        if isinstance(value, InputError):
            on_invalid(
                InputError(f"{source.name}, {f'line {line}' if line else f'record {number}'}: {value}")
            )
            continue
        where = f" (key {key[:40]})" if key else f" (line {line})" if line not in (None, 1, number) else ""
        record = Record(value, f"{source.name}, record {number}{where}", key)
        if isinstance(value, dict):
            yield record
        elif isinstance(value, list) and value and _is_message(value[0]):
            yield record._replace(data={"messages": value})
        else:
            on_invalid(record.error(wrong_type("", "an object", value)))


class _Value(NamedTuple):
    value: Any
    """Or the `InputError` that stood in its place."""
    line: int | None = None
    key: str | None = None


def _values(source: Source, on_invalid: OnInvalid) -> Iterator[_Value]:
    try:
        with open_source(source) as binary:
            if binary.peek(4).startswith(b"PAR1"):
                yield from map(_Value, parquet_rows(source, binary))
                return
            stream = _decoded(binary)
            if stream.peek() in ("{", "[", "") or re.search("^{", stream.head(), re.M):
                yield from _json_values(stream)
            elif TRANSCRIPT_START.search(stream.head()):
                yield from _container((_Value(*found) for found in transcripts(stream)), stream)
            else:
                raise UnknownFormatError(
                    f"{source.name}: not JSON, JSON Lines, Parquet or an agent's transcript; "
                    f"it starts with {stream.head()[:30].splitlines()[0]!a}"
                )
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        on_invalid(InputError(f"{source.name}: the gzip file is cut off or damaged ({error})"))
    except UnicodeError:
        on_invalid(InputError(f"{source.name}: the text isn't UTF-8; save the file as UTF-8"))
    except OSError as error:
        raise InputError(f"{source.name}: can't be read ({error.strerror or error})") from None


def _decoded(binary: "io.BufferedReader[Any]") -> JsonStream:
    # Bytes that aren't text are let through, so that the error can name their record.
    return JsonStream(io.TextIOWrapper(binary, json.detect_encoding(binary.peek(4)[:4]), "surrogateescape"))


def _json_values(stream: JsonStream) -> Iterator[_Value]:
    first = True
    while opening := stream.peek():
        line = stream.line
        if first and opening == "[":
            yield from _container(_array(stream), stream)
            first = stream.peek() == "["
            continue
        try:
            value = stream.value()
        except InputError as error:
            if (
                first
                and opening == "{"
                and isinstance(error, TooLongError)
                and _RECORDS_AHEAD.match(stream.head())
            ):
                yield from _container(_large_object(stream), stream)
            else:
                yield _Value(error, line)
                stream.skip_record()
        else:
            yield from _unwrap(value, line) if first and not stream.peek() else [_Value(value, line)]
        first = False


def _container(values: Iterator[_Value], stream: JsonStream) -> Iterator[_Value]:
    try:
        yield from values
    except InputError as error:  # there is no telling where the next record starts
        yield _Value(InputError(f"{error}; nothing after it can be read"), stream.line)
        stream.close()


def _array(stream: JsonStream) -> Iterator[_Value]:
    items = _items(stream)
    for item in items:
        if _is_message(item.value):
            yield item._replace(value=[item.value, *(rest.value for rest in items)])
        else:
            yield from chain([item], items)


def _items(stream: JsonStream) -> Iterator[_Value]:
    stream.accept("[")
    while not stream.accept("]"):
        line = stream.line
        yield _Value(stream.value(), line)
        _end_item(stream, "]")


def _end_item(stream: JsonStream, closing: str) -> None:
    if not stream.accept(",") and stream.peek() != closing:
        raise InputError(
            f"not valid JSON: expected , or {closing}" if stream.peek() else "the file is cut off"
        )


def _unwrap(value: Any, line: int) -> list[_Value]:
    """The records in a file's only value: those that it wraps or keys, or else itself."""
    if isinstance(value, dict) and value:
        fields = Fields(value)
        if not fields.has(*_OWN_FIELDS) and fields.first_item(*_WRAPPERS).data:
            return [_Value(item) for item in fields.peek(*_WRAPPERS)]
        if all(isinstance(item, dict) for item in value.values()) and _is_keyed(value):
            return [_Value(item, key=key) for key, item in value.items()]
    return [_Value(value, line)]


def _is_keyed(objects: dict[str, dict[str, Any]]) -> bool:
    """Records of one kind have a field in common, or keys that are no field's name."""
    common = reduce(set.intersection, map(set, objects.values()))
    return bool(common) or not all(map(_FIELD_NAME.fullmatch, objects))


def _large_object(stream: JsonStream) -> Iterator[_Value]:
    """`_unwrap` for an object that is too long to hold at once."""
    for key in _keys(stream):
        if stream.peek() == "{":
            yield _Value(stream.value(), key=key)
        elif stream.peek() == "[" and plain_key(key) in _WRAPPERS:
            yield from _items(stream)
        elif stream.peek() == "[":
            raise TooLongError
        else:
            stream.value()  # a version or a date beside the records


def _keys(stream: JsonStream) -> Iterator[str]:
    """An object's keys. The caller reads each one's value."""
    stream.accept("{")
    while not stream.accept("}"):
        key = stream.value()
        if not isinstance(key, str) or not stream.accept(":"):
            raise InputError("not valid JSON: expected a key and a colon")
        yield key
        _end_item(stream, "}")


def _is_message(value: Any) -> bool:
    fields = Fields(value if isinstance(value, dict) else {})
    return fields.has("role", "from") and fields.has("content", "value") and not fields.has("question")
