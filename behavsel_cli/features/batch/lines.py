"""Reads JSON Lines files of any size, and keeps their parts on disk until they are needed."""

import gzip
import json
import os
import tempfile
import zlib
from array import array
from collections.abc import Iterator
from functools import partial
from io import BufferedReader
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.model.limits import LARGEST_TEXT, MEGABYTE, TOO_DEEP, TOO_LONG

GZIP_MAGIC = b"\x1f\x8b"
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)


def lines_of(stream: BufferedReader) -> Iterator[bytes]:
    """Unpacked if gzipped. A line over the limit comes in pieces."""
    unpacked = gzip.GzipFile(fileobj=stream, mode="rb") if stream.peek(2).startswith(GZIP_MAGIC) else stream
    return iter(partial(unpacked.readline, LARGEST_TEXT + 1), b"")


def read_records(path: Path) -> Iterator[tuple[int, dict[str, Any]]]:
    """Each line's number and object, which has a `task_id`."""
    try:
        with path.open("rb") as stream:
            for number, line in enumerate(lines_of(stream), 1):
                if not line.isspace():
                    yield number, _record(line, path, number)
    except GZIP_ERRORS as error:
        raise UsageError(f"{path}: the gzip data is damaged or cut short ({error}); copy it again") from None
    except OSError as error:
        raise UsageError(f"{path}: can't read the file: {error.strerror}") from None


def _record(line: bytes, path: Path, number: int) -> dict[str, Any]:
    if len(line) > LARGEST_TEXT:
        raise UsageError(
            f"{path}:{number}: the line is longer than the limit of {LARGEST_TEXT // MEGABYTE} MB"
        )
    try:
        record = json.loads(line.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        cause = f"byte {error.object[error.start]:#04x} is not UTF-8; save the file as UTF-8"
    except json.JSONDecodeError as error:
        cause = f"not valid JSON at column {error.pos + 1}: {error.msg}. Each line must be one whole object"
    except RecursionError:
        cause = TOO_DEEP
    except ValueError:
        cause = TOO_LONG
    else:
        if not isinstance(record, dict):
            cause = 'each line must be one JSON object, such as {"task_id": "a", ...}'
        elif type(record.get("task_id")) not in (str, int):
            cause = "the line needs a 'task_id' that is a string or a whole number"
        else:
            return record
    raise UsageError(f"{path}:{number}: {cause}")


class Spool:
    """Numbered pieces in a nameless temporary file, which forked workers can read at the same time."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=MEGABYTE)  # noqa: SIM115
        self._ends = array("q", [0])

    def add(self, piece: bytes) -> int:
        self._ends.append(self._ends[-1] + self._file.write(piece))
        return len(self._ends) - 2

    def flush(self) -> None:
        """Needed before a fork, or each process would write what is buffered."""
        self._file.flush()

    def __getitem__(self, number: int) -> bytes:
        self.flush()
        start = self._ends[number]
        return os.pread(self._file.fileno(), self._ends[number + 1] - start, start)
