"""Splits a value into its shape, which must match exactly, and its numbers, which may be close."""

import math
import re
from collections.abc import Sequence
from itertools import product
from typing import Any, NamedTuple

from behavsel_cli.model.sameness import Same
from behavsel_cli.model.values import Alias, Array, Effects, Record, Table, Text, Unreadable

PRINTED = "X"  # Starts the shape of what a whole program printed.
_VERDICTS = {
    "".join(it): word for word in ("yes", "no") for it in product(*zip(word, word.upper(), strict=True))
}
_REAL = frozenset({bool, int, float})
_NUMBER_TOKEN = re.compile(
    r"(?<!\S)(-?(?:0|[1-9]\d{0,3999}|(?=\.))(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)(?<=\d)(?!\S)", re.ASCII
)


class UnreadableError(Exception):
    """The value holds something that agrees with nothing."""


class Flat(NamedTuple):
    shape: str
    numbers: Sequence[Any]
    plain: bool = False  # Whether it is made of literals alone, with nothing that stands in for one.

    def order(self) -> tuple[str, list[Any]]:
        return self.shape, [math.inf if number != number else number for number in self.numbers]


def trimmed(text: str) -> str:
    """Printed text without the blanks that end its lines, or the blank lines that end it."""
    return "\n".join([line.rstrip() for line in text.rstrip().split("\n")])


def tokens_of(text: str) -> str:
    """As judges read it: blanks only separate, and yes and no have no case."""
    return " ".join([_VERDICTS.get(token, token) for token in text.split()])


def flatten(value: Any, same: Same = Same.LOOSE, unordered: bool = False) -> Flat:
    """`unordered` applies to the outermost sequence."""
    if type(value) in _REAL and same is not Same.STRICT:
        return Flat("#", [value], plain=True)
    if type(value) is Array and type(value.items) is not list and not unordered:
        return Flat(
            _array_tag(value, same) + _array_shape(value), value.items
        )  # Millions of pixels stay packed.
    shape: list[str] = []
    numbers: list[Any] = []
    flattener = _Flattener(shape, numbers, same)
    flattener.add_outermost(value, unordered)
    return Flat("".join(shape), numbers, flattener.plain)


def _array_tag(array: Array, same: Same) -> str:
    return {Same.LOOSE: "", Same.PYTHON: "A", Same.STRICT: f"A{array.dtype}"}[same]


def bare(value: Any) -> Any:
    """The literal that a value compares as."""
    while type(value) is Alias:
        value = value.content
    return value.nested() if type(value) is Array else value


def _array_shape(array: Array) -> str:
    shape = "#"
    for size in reversed(array.shape):
        shape = f"[{shape * size}]"
    return shape


class _Flattener:
    def __init__(self, shape: list[str], numbers: list[Any], same: Same) -> None:
        self._shape, self._numbers, self._same = shape, numbers, same
        self._loose, self._strict = same is Same.LOOSE, same is Same.STRICT
        self.plain = True

    def add_outermost(self, value: Any, unordered: bool) -> None:
        if type(value) is Effects:
            self._add_tagged("E", value.changed_args, trimmed(value.printed))
            value = value.returned
        if unordered and type(content := bare(value)) in (list, tuple, set, frozenset):
            self.add_unordered("[", content)
        else:
            self.add(value)

    def add(self, value: Any) -> None:
        kind, shape = type(value), self._shape
        if kind in _REAL:
            shape.append(f"#{kind.__name__}" if self._strict else "#")
            self._numbers.append(value)
        elif kind is str:
            shape.append(f"s{len(value)}:{value}")
        elif kind is list or kind is tuple:
            shape.append("[" if self._loose or kind is list else "(")
            if not self._strict and _REAL.issuperset(map(type, value)):
                shape.append("#" * len(value))
                self._numbers += value
            else:
                for item in value:
                    self.add(item)
            shape.append("]")
        elif value is None:
            shape.append("N")
        elif kind is set or kind is frozenset:
            self.add_unordered(f"{{{kind.__name__}" if self._strict else "{", value)
        elif kind is dict and self._strict:
            self._add_tagged("<", *value.items())
        elif kind is dict:
            self.add_unordered("<", value.items())
        else:
            self._add_rare(value)

    def add_unordered(self, bracket: str, items: Any) -> None:
        self._shape.append(bracket)
        for flat in sorted((flatten(item, self._same) for item in items), key=Flat.order):
            self._shape.append(flat.shape)
            self._numbers += flat.numbers
            self.plain &= flat.plain
        self._shape.append("]")

    def _add_tagged(self, tag: str, *parts: Any) -> None:
        self._shape.append(tag)
        self.add(list(parts))

    def _add_rare(self, value: Any) -> None:
        self.plain = False
        match value:
            case Unreadable():
                raise UnreadableError
            case Alias(name, content) if self._strict:
                self._add_tagged("A", name, content)
            case Alias(name, content, equals_content=False) if not self._loose:
                self._add_tagged("A", "iterator" if value.lazy else name, content)
            case Alias(content=content):
                self.add(content)
            case Record(name, fields):
                self._add_tagged("R", name, fields)
            case Array():
                self._add_array(value)
            case Table(columns, index, data):
                self._add_tagged("T", columns, index, data)
            case Text(text) if self._strict:
                self._add_tagged(PRINTED, trimmed(text))
            case Text(text):
                self._add_text(tokens_of(text))
            case bytes():
                self._add_tagged("B", value.decode("latin-1"))
            case complex() if value.imag or self._strict:
                self._add_tagged("C", value.real, value.imag)
            case complex():
                self.add(value.real)
            case _:  # A Fraction or a Decimal.
                self._shape.append(f"#{type(value).__name__}" if self._strict else "#")
                self._numbers.append(value)

    def _add_array(self, array: Array) -> None:
        self._shape.append(_array_tag(array, self._same))
        if type(array.items) is list and not _REAL.issuperset(map(type, array.items)):
            self.add(array.nested())
            return
        self._shape.append(_array_shape(array))
        self._numbers += array.items

    def _add_text(self, text: str) -> None:
        parts = _NUMBER_TOKEN.split(text)
        self._add_tagged(PRINTED, "\n#\n".join([part.replace("#", "##") for part in parts[::2]]))
        self._numbers += [
            int(token) if token.lstrip("-").isdigit() else float(token) for token in parts[1::2]
        ]
