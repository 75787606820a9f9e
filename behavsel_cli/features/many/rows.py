"""Reads rows from JSON Lines, a JSON array or Parquet. A file's first bytes say which it is."""

import codecs
import gzip
import json
import shutil
import tempfile
import zlib
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from functools import partial
from io import BufferedReader
from os import PathLike
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple

from behavsel_cli.errors import UsageError, require_extra
from behavsel_cli.features.many.options import Rows
from behavsel_cli.model.limits import LARGEST_TEXT, MEGABYTE, TOO_DEEP, TOO_LONG

STANDARD_INPUT = "-"
GZIP_MAGIC = b"\x1f\x8b"
GZIP_ERRORS = (gzip.BadGzipFile, EOFError, zlib.error)
_PARQUET_MAGIC = b"PAR1"
_LARGEST_ARRAY = 1024 * MEGABYTE  # Unlike lines, an array is held in memory whole.
_PARQUET_ROWS_AT_ONCE = 64  # A row with its tests can take megabytes.


class Row(NamedTuple):
    place: str
    content: Mapping[str, Any]


def path_of(rows: Rows | None) -> Path | None:
    return Path(rows) if isinstance(rows, str | PathLike) else None


def name_of(rows: Rows, role: str) -> str:
    name = str(path_of(rows) or role)
    return "standard input" if name == STANDARD_INPUT else name


def read_rows(rows: Rows, role: str) -> Iterator[Row]:
    """`role` names rows that come from no file."""
    name = name_of(rows, role)
    if not isinstance(rows, str | PathLike):
        yield from _numbered(rows, name)
        return
    piped = str(rows) == STANDARD_INPUT
    try:
        with open(0 if piped else rows, "rb", closefd=not piped) as stream:
            content = unpacked(stream)
            start = content.peek(len(_PARQUET_MAGIC))
            if start.startswith(_PARQUET_MAGIC):
                yield from _numbered(_parquet_rows(content, name), name)
            elif start.removeprefix(codecs.BOM_UTF8).lstrip().startswith(b"["):
                yield from _numbered(_array_rows(content, name), name)
            else:
                yield from _line_rows(content, name)
    except GZIP_ERRORS as error:
        raise UsageError(f"{name}: the gzip data is damaged or cut short ({error}); copy it again") from None
    except OSError as error:
        raise UsageError(f"{name}: can't read the file: {error.strerror}") from None


def unpacked(stream: BufferedReader) -> Any:
    return gzip.GzipFile(fileobj=stream, mode="rb") if stream.peek(2).startswith(GZIP_MAGIC) else stream


def lines_of(stream: BinaryIO) -> Iterator[bytes]:
    """A line over the limit comes in pieces."""
    return iter(partial(stream.readline, LARGEST_TEXT + 1), b"")


def _numbered(items: Iterable[Any], name: str) -> Iterator[Row]:
    return (_row(item, f"{name}, row {number}") for number, item in enumerate(items, 1))


def _row(item: object, place: str) -> Row:
    if isinstance(item, list) and all(isinstance(it, str) for it in item):
        return Row(place, {"solution": item})
    if not isinstance(item, Mapping):
        raise UsageError(f'{place}: each row must be one JSON object, such as {{"task_id": "a", ...}}')
    return Row(place, item)


def _line_rows(stream: BinaryIO, name: str) -> Iterator[Row]:
    for number, line in enumerate(lines_of(stream), 1):
        place = f"{name}:{number}"
        if len(line) > LARGEST_TEXT:
            raise UsageError(f"{place}: the line is longer than the limit of {LARGEST_TEXT // MEGABYTE} MB")
        if line.removeprefix(codecs.BOM_UTF8).strip():
            yield _row(_decoded(line.rstrip(), name, number), place)


def _array_rows(stream: BinaryIO, name: str) -> Any:
    data = stream.read(_LARGEST_ARRAY + 1)
    if len(data) > _LARGEST_ARRAY:
        raise UsageError(
            f"{name}: the array is larger than the limit of {_LARGEST_ARRAY // MEGABYTE} MB; "
            "JSON Lines can have any size"
        )
    return _decoded(data, name, 1)


def _decoded(data: bytes, name: str, line: int) -> Any:
    try:
        return json.loads(data.decode("utf-8-sig"))
    except UnicodeDecodeError as error:
        line += error.object.count(b"\n", 0, error.start)
        cause = f"byte {error.object[error.start]:#04x} is not UTF-8; save the file as UTF-8"
    except json.JSONDecodeError as error:
        line += error.lineno - 1
        cause = (
            f"not valid JSON at column {error.colno}: {error.msg}. "
            "Give one whole object on each line, or one array of objects, in UTF-8"
        )
    except RecursionError:
        cause = TOO_DEEP
    except ValueError:
        cause = TOO_LONG
    raise UsageError(f"{name}:{line}: {cause}")


def _parquet_rows(stream: BinaryIO, name: str) -> Iterator[Any]:
    require_extra("parquet", f"{name} is Parquet, which")
    from pyarrow import ArrowException, parquet

    with ExitStack() as stack:
        if not stream.seekable() or isinstance(stream, gzip.GzipFile):  # Parquet is read from its end.
            copy = stack.enter_context(tempfile.TemporaryFile())
            shutil.copyfileobj(stream, copy)
            stream = copy
        try:
            # No threads, since the workers are forked from this process.
            for rows in parquet.ParquetFile(stream).iter_batches(_PARQUET_ROWS_AT_ONCE, use_threads=False):
                yield from rows.to_pylist()
        except (ArrowException, OSError) as error:
            raise UsageError(f"{name}: the Parquet data is damaged or cut short ({error})") from None
