"""Why a search can end without an answer."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager
from time import monotonic

_LONGEST_ALARM = 1e8


class UndecidedError(Exception):
    """The solver gave no answer. The message says why."""


class OutOfTime(BaseException):
    """Like Ctrl-C, it ends a run without waiting for the calls in progress."""


class Deadline:
    def __init__(self, seconds: float) -> None:
        self.at = monotonic() + seconds

    def remaining(self) -> float:
        seconds = self.at - monotonic()
        if seconds <= 0:
            raise OutOfTime
        return seconds

    @contextmanager
    def enforced(self) -> Iterator[None]:
        def expire(*_: object) -> None:
            raise OutOfTime

        previous = signal.signal(signal.SIGALRM, expire)
        try:
            signal.setitimer(signal.ITIMER_REAL, min(max(self.remaining(), 1e-3), _LONGEST_ALARM))
            yield
        finally:
            signal.setitimer(signal.ITIMER_REAL, 0)
            signal.signal(signal.SIGALRM, previous)
