"""The output file, which is also the record that an interrupted batch continues from."""

import errno
import fcntl
import gzip
import json
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from enum import Enum, auto
from pathlib import Path

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.batch.lines import GZIP_ERRORS, GZIP_MAGIC, Spool, lines_of
from behavsel_cli.features.batch.records import Pick, Status
from behavsel_cli.files import write_atomically
from behavsel_cli.model.programs import Isolation

_FIRST_KEY, _SECOND_KEY = b'{"task_id": ', b', "selected": ['
_ID = re.compile(rb'"(?:[^"\\]|\\.?)*"?|-?[0-9]*')


class Existing(Enum):
    """What to do about lines that this command would not have written."""

    REFUSE = auto()
    UPDATE = auto()
    OVERWRITE = auto()


class Journal:
    """Lines are appended as tasks finish, and put in order at the end.

    What was in the file stays untouched until there is a new line to write.
    """

    def __init__(self, path: Path, order: Iterable[str]) -> None:
        self._path, self._order = path, order
        self._spool = Spool()
        self._lines: dict[str, int] = {}
        self._started = False
        self._streaming = is_stream(path)
        self._created = not os.path.lexists(path)
        self._descriptor = os.open(path, os.O_WRONLY | os.O_APPEND) if self._streaming else self._locked()

    def _locked(self) -> int:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
            try:
                # Unlike flock's, this lock is not inherited by workers, so it ends with this process.
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                if error.errno in (errno.EACCES, errno.EAGAIN):
                    raise UsageError(
                        f"{self._path}: another batch is writing it. Wait for that, or give another --output."
                    ) from None
                return descriptor  # Some network file systems have no locks.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), self._path.stat()):
                    return descriptor
            os.close(descriptor)  # The last holder replaced the file.

    def recover(self, existing: Existing, is_current: Callable[[Pick], bool]) -> Iterator[Pick]:
        """Keeps and yields the earlier results that `is_current` accepts."""
        if self._streaming or existing is Existing.OVERWRITE:
            return
        for number, pick in self._earlier():
            name = str(pick.task_id)
            if name in self._lines:
                continue
            if is_current(pick):
                self._keep(pick)
                yield pick
            elif pick.status.settled and existing is Existing.REFUSE:
                raise UsageError(
                    f"{self._path}:{number}: the line for {name} was made from other samples or options, or "
                    "by another version. Give --update to redo such lines and keep the rest, "
                    "--overwrite to start afresh, or another --output."
                )
        self._spool.flush()

    def _earlier(self) -> Iterator[tuple[int, Pick]]:
        number, ours = 0, False
        with open(self._descriptor, "rb", closefd=False) as stream:
            try:
                for number, line in enumerate(lines_of(stream), 1):
                    if pick := _parsed(line):
                        ours = True
                        yield number, pick
                    elif not line.isspace() and not _is_cut_short(line, after_ours=ours):
                        raise self._foreign(number)
            except GZIP_ERRORS as error:
                if not ours and not isinstance(error, EOFError):
                    raise self._foreign(number + 1) from None

    def _foreign(self, number: int) -> UsageError:
        return UsageError(
            f"{self._path}:{number}: `behavsel batch` did not write this line, so the file is left as it is. "
            "Give --overwrite to replace it, or another --output."
        )

    def _keep(self, pick: Pick) -> bytes:
        line = json.dumps(vars(pick)).encode() + b"\n"
        if self._path.suffix == ".gz":
            line = gzip.compress(line, mtime=0)  # A member for each line, so that a kill spoils one at most.
        self._lines[str(pick.task_id)] = self._spool.add(line)
        return line

    def add(self, pick: Pick) -> None:
        try:
            if not self._streaming and not self._started:
                self._rewrite()
                self._started = True
                replaced, self._descriptor = self._descriptor, self._locked()
                os.close(replaced)
            line = self._keep(pick)
            self._spool.flush()
            while line:
                line = line[os.write(self._descriptor, line) :]
        except OSError as error:
            if error.errno not in (errno.ENOSPC, errno.EDQUOT, errno.EFBIG):
                raise
            raise BehavselError(
                f"{self._path}: {error.strerror}. Make room, and the same command will continue."
            ) from None

    def finish(self) -> None:
        if not self._streaming:
            self._rewrite()

    def _rewrite(self) -> None:
        lines = (self._spool[self._lines[name]] for name in self._order if name in self._lines)
        write_atomically(self._path, lines)

    def close(self) -> None:
        if self._created and not self._started:
            self._path.unlink(missing_ok=True)
        os.close(self._descriptor)


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device: written once, and never read back or replaced."""
    return is_standard_output(path) or (path.exists() and not path.is_file())


def is_standard_output(path: Path) -> bool:
    try:
        return os.path.samestat(path.stat(), os.fstat(1))
    except OSError:
        return False


def _parsed(line: bytes) -> Pick | None:
    try:
        fields = json.loads(line)
        isolation = fields["isolation"] and Isolation(fields["isolation"])
        pick = Pick(**fields | {"status": Status(fields["status"]), "isolation": isolation})
        counts = (pick.agreement, pick.programs, *pick.outcomes.values())
    except (ValueError, TypeError, KeyError, AttributeError, RecursionError):
        return None
    return pick if all(isinstance(count, int | float) for count in counts) else None


def _is_cut_short(line: bytes, after_ours: bool) -> bool:
    """Whether it is the last line of a batch that was stopped while writing."""
    if line.endswith(b"\n"):
        return False
    with suppress(ValueError, RecursionError):
        json.loads(line)
        return False
    task_id = _ID.match(line, len(_FIRST_KEY))
    opening = _FIRST_KEY + (task_id[0] if task_id else b"") + _SECOND_KEY
    return after_ours or GZIP_MAGIC.startswith(line) or opening.startswith(line[: len(opening)])
