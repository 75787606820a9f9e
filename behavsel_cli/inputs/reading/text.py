"""Turns files into text."""

import io
import json
import os
from collections.abc import Callable
from importlib.util import decode_source
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.model.limits import LARGEST_SOURCE, LARGEST_TEXT, MEGABYTE


class FileError(UsageError):
    def __init__(self, place: Path | str, cause: str) -> None:
        super().__init__(place, cause)
        self.place, self.cause = place, cause

    def __str__(self) -> str:
        return f"{self.place}: {self.cause}"


def read_text(path: Path, limit: int = LARGEST_TEXT) -> str:
    """UTF-8, or UTF-16 as PowerShell writes it, with any kind of line ending."""
    return _decoded(
        path, limit, lambda data: io.TextIOWrapper(io.BytesIO(data), json.detect_encoding(data)).read()
    )


def read_source(path: Path) -> str:
    """A Python file, read as Python reads it."""
    return _decoded(path, LARGEST_SOURCE, decode_source)


def read_bytes(path: Path, limit: int) -> bytes:
    try:
        # Opening a pipe that nobody writes to would otherwise wait for ever.
        with open(path, "rb", opener=lambda name, flags: os.open(name, flags | os.O_NONBLOCK)) as stream:
            os.set_blocking(stream.fileno(), True)
            size = os.fstat(stream.fileno()).st_size  # 0 for a pipe or device.
            data = b"" if size > limit else stream.read(size or limit + 1)
    except OSError as error:
        raise FileError(path, f"can't read the file: {error.strerror}") from None
    if max(size, len(data)) > limit:
        raise FileError(path, f"the file is larger than the limit of {limit // MEGABYTE} MB")
    return data


def _decoded(path: Path, limit: int, decode: Callable[[bytes], str]) -> str:
    data = read_bytes(path, limit)
    try:
        return decode(data)
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        cause = f"byte {error.object[error.start]:#04x} on line {line} is not {error.encoding.upper()}"
    except (SyntaxError, LookupError, UnicodeError) as error:
        cause = str(error)
    raise FileError(path, f"the file's encoding can't be read ({cause}); save it as UTF-8")
