"""Which departures from the seeds are still within the task."""

import re
from collections.abc import Sequence
from typing import Any

from behavsel_cli.inputs.making.arguments.harvest import spread
from behavsel_cli.inputs.making.arguments.traits import Departure, Habits, Trait
from behavsel_cli.model.programs import Program

_EDGE_CASES = {Departure.EMPTY, Departure.ZERO, Departure.AT_END, Departure.SPACING}
# One or two seeds can lack these by chance. If more do, the task probably rules them out.
_UNLESS_SHOWN = {
    Departure.NEGATIVE,
    Departure.UNSORTED,
    Departure.SWAPPED,
    Departure.UPPER,
    Departure.LOWER,
    Departure.DIGIT,
    Departure.SPACE,
    Departure.SYMBOL,
}
_UNLESS_SHOWN_TWICE = {Departure.UNEQUAL_LENGTHS, Departure.PAST_END}
_ENOUGH_SEEDS = 3
_NEEDS_ORDER = re.compile(
    r"bisect|binary.?search|\bmid\b|(?:a|the|two|given) sorted (?:array|list|sequence)s?\b", re.I
)
_PAIRS_ITEMS = re.compile(r"\bzip\(|\b(\w+)\[(\w+)\][^\n]{0,40}\b(?!\1\b)\w+\[\2\]")
_HANDLES_SIGN = re.compile(r"\babs\(|[<>]=? ?0\b|(?<!non-)negative")
_HANDLES_FLOATS = re.compile(
    r"isinstance\([^\n]*\b(?:float|int)\b|type\([^\n]*(?:==|!=| is | in )[^\n]*\b(?:float|int)\b"
)
_HANDLES_CASE = re.compile(r"\.(?:lower|upper|casefold|is(?:upper|lower|alpha|alnum|digit))\(")


class Sense:
    """The text of `witnesses` says what the task is. They are the reference, or else the candidates."""

    def __init__(self, habits: Habits, seeds: int, witnesses: Sequence[Program]) -> None:
        self._habits = habits
        texts = [program.source for program in spread(witnesses, 30)]

        def said(pattern: re.Pattern[str]) -> bool:
            return sum(bool(pattern.search(text)) for text in texts) > len(texts) / 3

        self.with_floats = said(_HANDLES_FLOATS)
        self._allowed = _EDGE_CASES | (_UNLESS_SHOWN if seeds < _ENOUGH_SEEDS else set())
        if seeds == 1:
            self._allowed |= _UNLESS_SHOWN_TWICE
        if said(_PAIRS_ITEMS):
            self._allowed.discard(Departure.UNEQUAL_LENGTHS)
        if said(_HANDLES_SIGN):
            self._allowed.add(Departure.NEGATIVE)
        if said(_HANDLES_CASE):
            self._allowed |= {
                Departure.UPPER,
                Departure.LOWER,
                Departure.DIGIT,
                Departure.SPACE,
                Departure.SYMBOL,
            }
        if said(_NEEDS_ORDER):
            self._allowed.discard(Departure.UNSORTED)

    def strangeness(self, args: tuple[Any, ...]) -> int | None:
        """How many kinds of departure the arguments make, or None if they leave the task."""
        departures = self._habits.departures(args)
        if not all(self._allows(trait, args) for trait in departures):
            return None
        return len({kind for kind, _, _ in departures})

    def _allows(self, trait: Trait, args: tuple[Any, ...]) -> bool:
        kind, path, detail = trait
        has = self._habits.has
        if kind is Departure.TYPE:
            if detail is float:
                return self.with_floats and has(kind, path, int)
            return detail is int and (has(kind, path, float) or not self._habits.seen[path])
        if kind is Departure.NEGATIVE and len(path) == 1 and self._counts_something(path[0], args):
            return False
        return kind in self._allowed

    def _counts_something(self, position: int, args: tuple[Any, ...]) -> bool:
        """A number that has always been within another argument's length is a count or an index."""
        return any(
            hasattr(other, "__len__") and not self._habits.has(Departure.PAST_END, (position,), there)
            for there, other in enumerate(args)
        )
