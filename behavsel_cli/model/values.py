"""Results as plain data: Python's literals, Fraction, Decimal, and the records here for the rest."""

import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from typing import Any

LONGEST_DECIMAL_BITS = 330_000  # About 100,000 digits; decimal conversion is quadratic.


@dataclass(frozen=True, eq=False)
class Alias:
    """A value that compares as its content: a Counter as a dict, an iterator or deque as a list."""

    name: str
    content: Any
    shown: str = field(default="", repr=False)  # Its own repr, where the class is a standard one.
    equals_content: bool = True  # Whether Python's == agrees, which decides asserts.

    @property
    def lazy(self) -> bool:
        """An iterator, which is truthy even if it yields nothing."""
        return not self.equals_content and not self.name.startswith(("range", "deque", "array", "dict_"))


@dataclass(frozen=True, eq=False)
class Record:
    """An object that compares by class name and fields."""

    name: str
    fields: Any
    shown: str = field(default="", repr=False)  # Never compared: it may hold an address.


@dataclass(frozen=True, eq=False)
class Array:
    """A NumPy array or an image's pixels. It compares as nested lists."""

    shape: tuple[int, ...]
    dtype: str
    items: Sequence[Any]  # Flat, in row-major order.

    def nested(self) -> Any:
        level: list[Any] = list(self.items)
        for depth in range(len(self.shape) - 1, 0, -1):
            size = self.shape[depth]
            level = [level[row * size : (row + 1) * size] for row in range(math.prod(self.shape[:depth]))]
        return level


@dataclass(frozen=True, eq=False)
class Table:
    """A data frame."""

    columns: list[Any]
    index: list[Any]
    data: list[list[Any]]  # A list per column.


@dataclass(frozen=True, eq=False)
class Text:
    """What a whole program printed. It compares token by token."""

    text: str


@dataclass(frozen=True, eq=False)
class Effects:
    """What a call did besides returning, or instead of it."""

    changed_args: Any
    printed: str
    returned: Any = None


@dataclass(frozen=True, eq=False)
class Unreadable:
    """A value that could not be turned into data. It agrees with nothing."""

    reason: str


def counted(number: int, one: str, many: str = "") -> str:
    return f"{number:,} {one if number == 1 else many or one + 's'}"


def shorten(text: str, limit: int | None) -> str:
    return text if limit is None or len(text) <= limit else text[: limit - 1] + "…"


def render(value: Any, limit: int | None = None) -> str:
    """Python's repr, the same in every run. With a limit, the cost does not depend on the value's size."""
    if limit is None:
        if type(value) in _SEQUENCES and _PLAIN.issuperset(map(type, value)):
            with suppress(ValueError):  # An integer with more digits than the interpreter writes.
                return repr(value)
        return "".join(_pieces(value, None))
    text = ""
    for piece in _pieces(value, limit):
        text += piece
        if len(text) > limit:
            break
    return shorten(text, limit)


_SEQUENCES, _PLAIN = (list, tuple), frozenset({bool, float, int, str})
_BRACKETS: dict[type, tuple[str, str]] = {
    list: ("[", "]"),
    tuple: ("(", ")"),
    set: ("{", "}"),
    frozenset: ("frozenset({", "})"),
}


def _pieces(value: Any, limit: int | None) -> Iterator[str]:
    kind = type(value)
    if kind is str or kind is bytes:
        yield repr(value[:limit])
    elif kind is int:
        yield _integer_text(value)
    elif kind in _BRACKETS and value:
        yield _BRACKETS[kind][0]
        yield from _joined(value if kind in (list, tuple) else _in_fixed_order(value), limit)
        yield "," * (kind is tuple and len(value) == 1) + _BRACKETS[kind][1]
    elif kind is dict and value:
        for position, (key, item) in enumerate(value.items()):
            yield ", " if position else "{"
            yield from _pieces(key, limit)
            yield ": "
            yield from _pieces(item, limit)
        yield "}"
    else:
        yield from _record_pieces(value, limit)


def _integer_text(number: int) -> str:
    if number.bit_length() > LONGEST_DECIMAL_BITS:
        return hex(number)
    try:
        return repr(number)
    except ValueError:  # Past the interpreter's limit on digits, which is the caller's to set.
        from decimal import Decimal

        return str(Decimal(number))


def _joined(items: Iterable[Any], limit: int | None) -> Iterator[str]:
    for position, item in enumerate(items):
        if position:
            yield ", "
        yield from _pieces(item, limit)


def _in_fixed_order(items: Iterable[Any]) -> list[Any]:
    return sorted(
        items,
        key=lambda item: (0, item) if type(item) in (int, float) and item == item else (1, render(item)),
    )


def _record_pieces(value: Any, limit: int | None) -> Iterator[str]:
    match value:
        case Alias(shown=shown) | Record(shown=shown) if shown:
            yield shown
        case Record(name, dict(fields)):
            yield f"{name}("
            for position, (key, item) in enumerate(fields.items()):
                yield f"{', ' * bool(position)}{key}="
                yield from _pieces(item, limit)
            yield ")"
        case Alias(name, content) | Record(name, content):
            yield f"{name}("
            yield from _pieces(content, limit)
            yield ")"
        case Array(shape, dtype, items) if limit is not None and len(items) > 6:
            yield f"array {shape} {dtype}"
        case Array():
            yield f"array({render(value.nested())})"
        case Table(columns, index) if limit is not None:
            yield f"table ({len(index)}, {len(columns)}) {render(columns, limit)}"
        case Table(columns, index, data):
            yield f"DataFrame(columns={render(columns)}, index={render(index)}, data={render(data)})"
        case Text(text):
            yield from _pieces(text.rstrip(), limit)
        case Effects(changed_args, printed, returned):
            parts = {"returns": returned, "arguments become": changed_args, "prints": printed or None}
            yield "; ".join(f"{verb} {render(it, limit)}" for verb, it in parts.items() if it is not None)
        case Unreadable(reason):
            yield f"<unreadable: {reason}>"
        case _:
            yield repr(value)
