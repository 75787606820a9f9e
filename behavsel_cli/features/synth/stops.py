"""Why a search can end without an answer."""

import threading
from collections.abc import Callable
from concurrent.futures import Future, wait
from time import monotonic
from typing import TypeVar

Returned = TypeVar("Returned")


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

    def enforced(self, work: Callable[[], Returned]) -> Returned:
        """Works on another thread, since a timer's signal is global and reaches only the main one."""
        seconds = min(self.remaining(), threading.TIMEOUT_MAX)
        future: Future[Returned] = Future()

        def run() -> None:
            try:
                future.set_result(work())
            except BaseException as error:
                future.set_exception(error)

        threading.Thread(target=run, daemon=True).start()
        if not wait([future], seconds).done:
            raise OutOfTime
        return future.result()
