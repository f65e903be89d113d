"""Flat records as CSV."""

import csv
import io
from collections.abc import Mapping, Sequence
from typing import Any

from mcgraph.reports.tables.characters import on_one_line


def to_csv(records: Sequence[Mapping[str, Any]]) -> str:
    columns = list({key: None for record in records for key in record})
    text = io.StringIO()
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(map(_inert, columns))
    writer.writerows([_inert(record.get(column)) for column in columns] for record in records)
    return text.getvalue()


def _inert(value: Any) -> Any:
    """A spreadsheet runs text that opens like a formula, unless an apostrophe comes first."""
    if not isinstance(value, str):
        return value
    text = on_one_line(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@")) else text
