"""Keeps a run's data on disk until it is needed, so that memory does not grow with the files."""

import errno
import os
import tempfile
import weakref
from array import array
from collections.abc import Iterator
from contextlib import contextmanager

from behavsel_cli.errors import BehavselError

_MOST_UNWRITTEN = 1 << 16  # Bytes. A write for each small piece would be a third of the time to read samples.


class Spool:
    """Numbered pieces in a nameless temporary file, which forked workers can read at the same time."""

    def __init__(self) -> None:
        self._file = tempfile.TemporaryFile(buffering=0)  # noqa: SIM115
        self._ends = array("q", [0])
        self._unwritten = bytearray()  # The last pieces. A fork reads these from its own copy.
        weakref.finalize(self, self._file.close)

    def add(self, piece: bytes) -> int:
        if len(self._unwritten) > _MOST_UNWRITTEN:
            write_all(self._file.fileno(), bytes(self._unwritten), tempfile.gettempdir())
            self._unwritten.clear()
        self._unwritten += piece
        self._ends.append(self._ends[-1] + len(piece))
        return len(self._ends) - 2

    def __getitem__(self, number: int) -> bytes:
        start, stop = self._ends[number : number + 2]
        written = self._ends[-1] - len(self._unwritten)
        if start >= written:
            return bytes(self._unwritten[start - written : stop - written])
        return os.pread(self._file.fileno(), stop - start, start)


def write_all(descriptor: int, data: bytes, place: object) -> None:
    with needing_room(place):
        while data:
            data = data[os.write(descriptor, data) :]


@contextmanager
def needing_room(place: object) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
            raise
        raise BehavselError(
            f"{place}: {error.strerror}. Make room, and the same command will continue."
        ) from None
