"""Which departures from the seeds are still within the task."""

import re
from collections.abc import Sequence
from typing import Any

from behavsel_cli.inputs.making.arguments.traits import Departure, SeedTraits, Trait
from behavsel_cli.inputs.making.maker import FAR, FOREIGN, spread
from behavsel_cli.model.programs import Program

_EDGE_CASES = {
    Departure.EMPTY,
    Departure.ZERO,
    Departure.AT_END,
    Departure.SPACING,
    Departure.NOT_PLAIN,
    Departure.FAR,
}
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
_RULED_OUT_BY = {Departure.UNSORTED: _NEEDS_ORDER, Departure.UNEQUAL_LENGTHS: _PAIRS_ITEMS}
_CHARACTERS = {Departure.UPPER, Departure.LOWER, Departure.DIGIT, Departure.SPACE, Departure.SYMBOL}
_MOST_WITNESSES = 30  # A sample of their text says as much.
_SAID_BY = 1 / 3  # Programs that share an idiom are rarely a majority, and a few may have it by mistake.


class Scope:
    """The text of `witnesses` says what the task is. They are the reference, or else the candidates."""

    def __init__(self, traits: SeedTraits, seeds: int, witnesses: Sequence[Program]) -> None:
        self._traits, self._few_seeds = traits, seeds < _ENOUGH_SEEDS
        self.by_given = False  # Whether what only doubtful seeds show counts as strange.
        self._declared: set[Trait] = set()
        texts = [program.source for program in spread(witnesses, _MOST_WITNESSES)]

        def said(pattern: re.Pattern[str]) -> bool:
            return sum(bool(pattern.search(text)) for text in texts) > _SAID_BY * len(texts)

        self.with_floats = said(_HANDLES_FLOATS)
        self._allowed = _EDGE_CASES | (_UNLESS_SHOWN if self._few_seeds else set())
        if seeds == 1:
            self._allowed |= _UNLESS_SHOWN_TWICE
        if said(_HANDLES_SIGN):
            self._allowed.add(Departure.NEGATIVE)
        if said(_HANDLES_CASE):
            self._allowed |= _CHARACTERS
        self._ruled_out = {kind for kind, pattern in _RULED_OUT_BY.items() if said(pattern)}
        self._allowed -= self._ruled_out

    def widen(self, declared: Sequence[Sequence[Any]]) -> None:
        """Allows what is merely unlike the seeds, and the types of `declared`: values for each argument."""
        self._allowed |= (_UNLESS_SHOWN | _UNLESS_SHOWN_TWICE) - self._ruled_out
        if self._few_seeds:
            self._allowed.add(Departure.NOT_LENGTH)  # As in `top([3, 1, 2], 3)`, where it is chance.
        for position, values in enumerate(declared):
            for value in values:
                traits = self._traits.traits((*[...] * position, value))
                self._declared |= {it for it in traits if it[0] is Departure.TYPE}

    def strangeness(self, args: tuple[Any, ...]) -> int:
        """How many kinds of departure the arguments make, with FAR or FOREIGN on top."""
        traits = self._traits.traits(args)
        departures = traits - self._traits.usual
        counted = traits - self._traits.trusted if self.by_given and self._traits.trusted else departures
        kinds = {kind for kind, _, _ in counted}
        if not all(self._allows(trait, args) for trait in departures):
            return len(kinds) + FOREIGN
        return len(kinds) + FAR if Departure.FAR in kinds else len(kinds)

    def _allows(self, trait: Trait, args: tuple[Any, ...]) -> bool:
        kind, path, detail = trait
        has = self._traits.has
        if trait in self._declared:
            return True
        if kind is Departure.TYPE:
            if detail is float:
                return self.with_floats and has(kind, path, int)
            return detail is int and (has(kind, path, float) or not self._traits.seen[path])
        if kind is Departure.NEGATIVE and len(path) == 1 and self._counts_something(path[0], args):
            return False
        return kind in self._allowed

    def _counts_something(self, position: int, args: tuple[Any, ...]) -> bool:
        """A number that has always been within another argument's length is a count or an index."""
        return any(
            hasattr(other, "__len__") and not self._traits.has(Departure.PAST_END, (position,), there)
            for there, other in enumerate(args)
        )
