"""Splits a value into its shape, which must match exactly, and its numbers, which may be close."""

import math
import re
from collections.abc import Sequence
from typing import Any, NamedTuple

from behavsel_cli.model.values import Alias, Array, Effects, Record, Table, Text, Unreadable

_REAL = frozenset({bool, int, float})
_NUMBER_TOKEN = re.compile(r"(?<!\S)(-?(?:0|[1-9]\d{0,3999})(?:\.\d+)?(?:[eE][-+]?\d{1,2})?)(?!\S)", re.ASCII)


class UnreadableError(Exception):
    """The value holds something that agrees with nothing."""


class Flat(NamedTuple):
    shape: str
    numbers: Sequence[Any]

    def order(self) -> tuple[str, list[Any]]:
        return self.shape, [math.inf if number != number else number for number in self.numbers]


def trimmed(text: str) -> str:
    """Printed text without the blanks that end its lines, or the blank lines that end it."""
    return "\n".join([line.rstrip() for line in text.rstrip().split("\n")])


def flatten(value: Any, strict: bool = False, unordered: bool = False) -> Flat:
    """`strict` tells sequences apart as Python's == does; `unordered` applies to the outermost one."""
    if type(value) is Array and type(value.items) is not list and not (strict or unordered):
        return Flat(_array_shape(value), value.items)  # Millions of pixels stay packed.
    shape: list[str] = []
    numbers: list[Any] = []
    flattener = _Flattener(shape, numbers, strict)
    content = bare(value) if unordered else value
    if unordered and type(content) in (list, tuple, set, frozenset):
        flattener.add_unordered("[", content)
    else:
        flattener.add(value)
    return Flat("".join(shape), numbers)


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
    def __init__(self, shape: list[str], numbers: list[Any], strict: bool) -> None:
        self._shape, self._numbers, self._strict = shape, numbers, strict

    def add(self, value: Any) -> None:
        kind, shape = type(value), self._shape
        if kind in _REAL:
            shape.append("#")
            self._numbers.append(value)
        elif kind is str:
            shape.append(f"s{len(value)}:{value}")
        elif kind is list or kind is tuple:
            shape.append("(" if self._strict and kind is tuple else "[")
            if _REAL.issuperset(map(type, value)):
                shape.append("#" * len(value))
                self._numbers += value
            else:
                for item in value:
                    self.add(item)
            shape.append("]")
        elif value is None:
            shape.append("N")
        elif kind is set or kind is frozenset:
            self.add_unordered("{", value)
        elif kind is dict:
            self.add_unordered("<", value.items())
        else:
            self._add_rare(value)

    def add_unordered(self, bracket: str, items: Any) -> None:
        self._shape.append(bracket)
        for flat in sorted((flatten(item, self._strict) for item in items), key=Flat.order):
            self._shape.append(flat.shape)
            self._numbers += flat.numbers
        self._shape.append("]")

    def _add_tagged(self, tag: str, *parts: Any) -> None:
        self._shape.append(tag)
        self.add(list(parts))

    def _add_rare(self, value: Any) -> None:
        match value:
            case Unreadable():
                raise UnreadableError
            case Alias(name, content, _, equals_content) if self._strict and not equals_content:
                self._add_tagged("A", name, content)
            case Alias(content=content):
                self.add(content)
            case Record(name, fields):
                self._add_tagged("R", name, fields)
            case Array():
                self._add_array(value)
            case Table(columns, index, data):
                self._add_tagged("T", columns, index, data)
            case Effects(changed_args, printed):
                self._add_tagged("E", changed_args, trimmed(printed))
            case Text(text):
                self._add_text(trimmed(text))
            case bytes():
                self._add_tagged("B", value.decode("latin-1"))
            case complex() if value.imag:
                self._add_tagged("C", value.real, value.imag)
            case complex():
                self.add(value.real)
            case _:  # A Fraction or a Decimal.
                self._shape.append("#")
                self._numbers.append(value)

    def _add_array(self, array: Array) -> None:
        self._shape.append("A" * self._strict)
        if type(array.items) is list and not _REAL.issuperset(map(type, array.items)):
            self.add(array.nested())
            return
        self._shape.append(_array_shape(array))
        self._numbers += array.items

    def _add_text(self, text: str) -> None:
        parts = _NUMBER_TOKEN.split(text)
        self._add_tagged("X", "\n#\n".join([part.replace("#", "##") for part in parts[::2]]))
        self._numbers += [
            int(token) if token.lstrip("-").isdigit() else float(token) for token in parts[1::2]
        ]
