"""Counts the lines that a call runs, and records which of the program's branches it takes."""

from __future__ import annotations

import sys

from ..encoding.encode import settle
from ..encoding.objects import is_a
from ..protocol import PROGRAM_FILE

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType
    from typing import Any

# A count, unlike a clock, finds the same inputs too heavy on every run. This many take about 0.3 ms.
_MOST_LINES = 6000
_MOST_LINES_OF_A_PROGRAM = 30_000  # A whole program's call costs a process, which takes as long as these.
_MOST_ITEMS = 100_000  # One line can build a result that takes seconds to report, as `[[0] * n] * n` does.


class TooHeavy(BaseException):
    pass


def count_lines(most: int = _MOST_LINES_OF_A_PROGRAM) -> set[int]:
    """From now on, the program raises TooHeavy after so many lines. The set fills with its jumps."""
    jumps: set[int] = set()
    previous, left = 0, most

    def on_line(frame: FrameType, event: str, _: Any) -> Any:
        nonlocal previous, left
        line = frame.f_lineno or 0
        jumps.add(previous << 16 | line)
        previous, left = line, left - 1
        if left < 0:
            raise TooHeavy
        return on_line

    sys.settrace(lambda frame, *_: on_line if frame.f_code.co_filename == PROGRAM_FILE else None)
    return jumps


def traced(function: Callable[..., Any]) -> Callable[..., Any]:
    """The function, returning its result and the jumps between lines that it made."""

    def call(*args: Any, **kwargs: Any) -> Any:
        jumps = count_lines(_MOST_LINES)
        try:
            result = settle(function(*args, **kwargs))
        finally:
            sys.settrace(None)
        _check_size(result)
        return [result, ",".join(map(str, sorted(jumps)))]

    return call


def _check_size(result: Any) -> None:
    left, waiting = _MOST_ITEMS, [result]
    seen_before = set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, (list, tuple, dict, set, frozenset)):
            left -= len(value)
            if left >= 0 and id(value) not in seen_before:  # It may hold itself.
                seen_before.add(id(value))
                waiting.extend(value.values() if isinstance(value, dict) else value)
        elif hasattr(type(value), "ndim") and is_a(type(value), "numpy", "ndarray"):
            left -= value.size
        if left < 0:
            raise TooHeavy
