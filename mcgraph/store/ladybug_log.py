"""The embedded engine's write-ahead log, as a killed writer leaves it."""

import os
from pathlib import Path

_LENGTH = _CHECKSUM = 8
_HEADER = 17 + _CHECKSUM


def trim_torn_record(log: Path) -> None:
    """Cut the log back to its last whole record. Each is a length, that many bytes and a checksum.

    The engine refuses a log that ends in mid-record, or crashes on it. Nothing is lost: the torn record's
    transaction never committed.
    """
    with log.open("r+b") as file:
        size, whole, end = file.seek(0, os.SEEK_END), 0, _HEADER
        while end <= size:
            whole = file.seek(end)
            end += _LENGTH + int.from_bytes(file.read(_LENGTH), "little") + _CHECKSUM
        file.truncate(whole)
