"""The output file, which is also the record that an interrupted run continues from."""

import errno
import fcntl
import gzip
import json
import os
import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.many.records import FinishedTask, Line, Plan, Status
from behavsel_cli.features.many.rows import GZIP_ERRORS, GZIP_MAGIC, lines_of, unpacked
from behavsel_cli.features.many.spool import Spool, needing_room, write_all
from behavsel_cli.files import is_stream, open_stream, write_atomically

_FIRST_KEY = b'{"task_id": '
_ID = re.compile(rb'"(?:[^"\\]|\\.?)*"?|-?[0-9]*')
_SHARED_KEYS = {"task_id": str | int, "status": str, "digest": str}


class Journal:
    """A task's lines are appended when it finishes, and all are put in order at the end.

    Finished lines stay until finished lines of the same task replace them. Nothing is touched until then.
    """

    def __init__(self, path: Path, plan: Plan[Any], order: Iterable[str]) -> None:
        self._path, self._plan, self._order = path, plan, order
        self._spool = Spool()
        self._pieces: dict[str, int] = {}
        self._settled: set[str] = set()
        self._started = False
        self._streaming = is_stream(path)
        self._created = not os.path.lexists(path)
        self._descriptor = open_stream(path) if self._streaming else self._locked()

    def _locked(self) -> int:
        self._path.parent.mkdir(parents=True, exist_ok=True)
        while True:
            descriptor = os.open(self._path, os.O_RDWR | os.O_CREAT | os.O_APPEND, 0o666)
            try:
                # Unlike flock's, this lock is not inherited by workers, so it ends with this process.
                fcntl.lockf(descriptor, fcntl.LOCK_EX | fcntl.LOCK_NB)
            except OSError as error:
                if error.errno in (errno.EACCES, errno.EAGAIN):
                    os.close(descriptor)
                    raise UsageError(
                        f"{self._path}: another run is writing it. Wait for that, or give another --output."
                    ) from None
                return descriptor  # Some network file systems have no locks.
            with suppress(FileNotFoundError):
                if os.path.samestat(os.fstat(descriptor), self._path.stat()):
                    return descriptor
            os.close(descriptor)  # The last holder replaced the file.

    def recover(self) -> Iterator[tuple[int, FinishedTask]]:
        """Keeps the tasks whose lines are all there, and yields each with the number of its first line.

        A task comes twice if a run was killed after redoing it. The later one counts.
        """
        lines: list[Line] = []
        start = 0
        for number, line in () if self._streaming else self._earlier():
            if lines and any(line[key] != lines[0][key] for key in _SHARED_KEYS):
                lines = []
            if not lines:
                start = number
            lines.append(line)
            if len(lines) == self._plan.line_count(line):
                finished, lines = FinishedTask(line["task_id"], Status(line["status"]), lines), []
                if self._keep(finished):
                    yield start, finished

    def _earlier(self) -> Iterator[tuple[int, Line]]:
        number, ours = 0, False
        with open(self._descriptor, "rb", closefd=False) as stream:
            try:
                for number, text in enumerate(lines_of(unpacked(stream)), 1):
                    if line := self._parsed(text):
                        ours = True
                        yield number, line
                    elif not text.isspace() and not self._is_cut_short(text, after_ours=ours):
                        raise self._foreign(number)
            except GZIP_ERRORS as error:
                if not ours and not isinstance(error, EOFError):
                    raise self._foreign(number + 1) from None

    def _parsed(self, text: bytes) -> Line | None:
        with suppress(ValueError, TypeError, KeyError, RecursionError):
            line: Line = json.loads(text)
            Status(line["status"])
            if all(
                isinstance(line[key], kind) for key, kind in {**_SHARED_KEYS, **self._plan.required}.items()
            ):
                return line
        return None

    def _is_cut_short(self, text: bytes, after_ours: bool) -> bool:
        """Whether it is the last line of a run that was stopped while writing."""
        if text.endswith(b"\n"):
            return False
        with suppress(ValueError, RecursionError):
            json.loads(text)
            return False
        task_id = _ID.match(text, len(_FIRST_KEY))
        opening = _FIRST_KEY + (task_id[0] if task_id else b"") + f', "{self._plan.second_key}": '.encode()
        return after_ours or GZIP_MAGIC.startswith(text) or opening.startswith(text[: len(opening)])

    def _foreign(self, number: int) -> UsageError:
        return UsageError(
            f"{self._path}:{number}: `behavsel {self._plan.command}` did not write this line, so the file is "
            "left as it is. Give --overwrite to replace it, or another --output."
        )

    def _keep(self, finished: FinishedTask) -> bytes:
        """Its bytes in the file: none, if it would replace a result with a failure to get one."""
        name = str(finished.task_id)
        if not finished.lines or (name in self._settled and not finished.status.settled):
            return b""
        data = "".join(json.dumps(line) + "\n" for line in finished.lines).encode()
        if self._path.suffix == ".gz":
            data = gzip.compress(data, mtime=0)  # A member for each task, so that a kill spoils one at most.
        self._pieces[name] = self._spool.add(data)
        if finished.status.settled:
            self._settled.add(name)
        return data

    def add(self, finished: FinishedTask) -> None:
        if not self._streaming and not self._started:
            self._rewrite()  # Without the half-written end of a run that was killed.
            self._started = True
            replaced, self._descriptor = self._descriptor, self._locked()
            os.close(replaced)
        write_all(self._descriptor, self._keep(finished), self._path)

    def _rewrite(self) -> None:
        """Tasks that this run does not know come last."""
        names = dict.fromkeys([*self._order, *self._pieces])
        with needing_room(self._path):
            write_atomically(
                self._path, (self._spool[self._pieces[it]] for it in names if it in self._pieces)
            )

    def __enter__(self) -> "Journal":
        return self

    def __exit__(self, failure: object, *_: object) -> None:
        try:
            if failure is None and not self._streaming:
                self._rewrite()
            elif self._started:
                with suppress(BehavselError, OSError):  # The next run tidies up.
                    self._rewrite()
            elif self._created:
                self._path.unlink(missing_ok=True)
        finally:
            os.close(self._descriptor)
