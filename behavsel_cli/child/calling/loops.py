"""Ends a process whose `while` loop has come back to a state that it was in before, and so never ends.

This module travels inside the program that it watches, so it imports nothing of ours.
"""

from __future__ import annotations

import builtins
import marshal
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from types import CodeType
    from typing import Any

ENDLESS_STATUS = 86

# A state is noted at each of these rounds, and sought in the next few. A float halves to 0 in 1,100.
_NOTED_ROUNDS, _LONGEST_CYCLE = (32, 256, 2048), 24
_LARGEST_STATE = 1 << 16  # Bytes. Larger ones take longer to compare than to wait for.
_PURE_MODULES = {"_bisect", "_heapq", "bisect", "heapq", "math"}
_PURE_BUILTINS = set(
    "abs all any bin bool chr dict divmod enumerate filter float format frozenset hex int isinstance len "  # noqa: SIM905
    "list map max min oct ord pow print range repr reversed round set sorted str sum tuple type zip".split()
)


class Watch:
    """One run of one loop. `read` are the names that steer it, and `tallies` those that it only adds to."""

    def __init__(self, read: tuple[str, ...], tallies: tuple[str, ...], growth: int) -> None:
        self.read, self.tallies, self.growth = read, tallies, growth
        self.round = self.noted_at = 0

    def __call__(self) -> Watch | None:
        """Called as each round begins. Returns None once there is no more to be learnt."""
        self.round += 1
        since = self.round - self.noted_at
        if self.round not in _NOTED_ROUNDS and not (self.noted_at and since <= _LONGEST_CYCLE):
            return self if self.round < _NOTED_ROUNDS[-1] else None
        frame = sys._getframe(1)
        scopes = (frame.f_locals, frame.f_globals)
        try:
            state = marshal.dumps(_values(self.read, scopes, set()))
            tallied = len(marshal.dumps(_values(self.tallies, scopes, set()), 2))
        except (ValueError, RecursionError):
            return None  # It uses something that may change unseen, such as a file or an iterator.
        if self.round in _NOTED_ROUNDS:
            self.noted_at, self.state, self.tallied = self.round, state, tallied
        elif state == self.state:
            # A loop that fills the memory does end, and another thread could end any.
            if tallied - self.tallied > self.growth * since or len(sys._current_frames()) > 1:
                return None
            os._exit(ENDLESS_STATUS)
        return self if len(state) + tallied < _LARGEST_STATE else None


def _values(names: Iterable[str], scopes: tuple[Any, ...], seen: set[int]) -> list[Any]:
    found = []
    for name in names:
        scope = next((scope for scope in (*scopes, vars(builtins)) if name in scope), None)
        found.append([] if scope is None else [_plain(scope[name], seen)])
    return found


def _plain(value: Any, seen: set[int]) -> Any:
    """All that the value's behaviour depends on. `marshal` refuses whatever is not plain data."""
    if type(value) is type(_plain):
        if id(value) in seen:
            return id(value.__code__)
        seen.add(id(value))
        held = [
            *(cell.cell_contents for cell in value.__closure__ or ()),
            value.__defaults__,
            value.__kwdefaults__,
        ]
        named = _values(_names_in(value.__code__), (value.__globals__,), seen)
        return [id(value.__code__), [_plain(it, seen) for it in held], named, vars(value)]
    if type(value) is type(sys):
        return id(value) if value.__name__ in _PURE_MODULES else value
    if type(value) in (type, type(len)):
        is_error = type(value) is type and issubclass(value, BaseException)
        own = value.__module__ == "builtins" and (is_error or value.__name__ in _PURE_BUILTINS)
        return id(value) if own or value.__module__ in _PURE_MODULES else value
    return value


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for inner in code.co_consts:
        if type(inner) is type(code):
            yield from _names_in(inner)
