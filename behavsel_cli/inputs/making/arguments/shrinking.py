"""Simpler forms of a function's arguments."""

from collections.abc import Iterable, Iterator
from itertools import islice
from typing import Any

from behavsel_cli.inputs.making.arguments.traits import COLLECTIONS, SIZED, in_order
from behavsel_cli.inputs.making.maker import Complexity
from behavsel_cli.inputs.making.shrinking import MOST_TRIES
from behavsel_cli.model.cases import Case

_MOST_POSITIONS = 24  # Of one kind of cut, so that the other kinds get their tries too.
_GRID = 96  # Lower numbers, evenly spaced: a fault that comes and goes has no slope to follow down.
_MOST_HALVINGS = 40  # Enough to step by one from 10**12.
_LARGEST = 10**300  # So that sums stay within a float.


def arguments_complexity(item: Case) -> Complexity:
    """Fewer parts, then smaller numbers."""
    sizes: list[float] = []
    _add_sizes(sizes, [*item.call.args, *item.call.kwargs.values()])
    return len(sizes), sum(sizes), item.identity


def _add_sizes(sizes: list[float], values: Iterable[Any]) -> None:
    """One for each part. A positive number is simpler than its negative, and `a` than other letters."""
    for value in values:
        kind = type(value)
        if kind is int:
            sizes.append(min(abs(value), _LARGEST) + (value < 0) / 2)
        elif kind is str or kind is bytes:
            sizes += [char not in ("a", 97) for char in value]
        elif kind in SIZED:
            sizes.append(0)
            _add_sizes(sizes, value.items() if kind is dict else value)
        elif kind is float:
            sizes.append(min(_LARGEST, abs(value)) + (value < 0) / 2 + len(repr(value).removesuffix(".0")))
        else:
            sizes.append(bool(value))


def simpler_arguments(args: tuple[Any, ...]) -> Iterator[tuple[Any, ...]]:
    sizes = {len(value) for value in args if type(value) in (list, tuple, str)}
    for size in sorted(sizes) if len(args) > 1 else ():
        for start, stop in cuts(size):
            yield tuple(_cut_together(value, size, start, stop) for value in args)
    twins = [value for value in args if args.count(value) > 1 and type(value) is int]
    for number in _simpler(twins[0]) if twins else ():
        yield tuple(number if type(value) is int and value == twins[0] else value for value in args)
    for position, value in enumerate(args):
        for option in islice(_simpler(value, alone=True), MOST_TRIES // len(args)):
            yield (*args[:position], option, *args[position + 1 :])


def _cut_together(value: Any, size: int, start: int, stop: int) -> Any:
    """Sequences of one length lose the same part, and a number that was their length follows."""
    if type(value) is int and value == size:
        return size - (stop - start)
    return value[:start] + value[stop:] if type(value) in (list, tuple, str) and len(value) == size else value


def cuts(size: int) -> Iterator[tuple[int, int]]:
    length = size
    while length:
        yield from islice(
            ((start, min(size, start + length)) for start in range(0, size, length)), _MOST_POSITIONS
        )
        length //= 2
    if size > 2:
        yield from ((0, size - 1), (1, size))


def _simpler(value: Any, alone: bool = False) -> Iterator[Any]:
    kind = type(value)
    if kind is bool:
        yield False
    elif kind is int:
        sign = -1 if value < 0 else 1
        yield from (0, 1, sign, 2 * sign, -value, sign * (abs(value) // 10))
        steps = (abs(value) >> shift for shift in range(1, min(value.bit_length(), _MOST_HALVINGS)))
        yield from (value - sign * step for step in (*steps, 2, 1))
        if alone:
            yield from dict.fromkeys(sign * (abs(value) * step // _GRID) for step in range(1, _GRID))
    elif kind is float:
        yield from (0.0, 1.0, 0.5, -value, round(value, 0), round(value, 1), round(value / 2, 1), value - 1)
    elif kind is str or kind is bytes:
        yield from (value[:start] + value[stop:] for start, stop in cuts(len(value)))
        if kind is str:
            yield from (value.replace(char, "a") for char in sorted(set(value))[:_MOST_POSITIONS])
    elif kind is dict:
        pairs = list(value.items())
        yield from (dict(pairs[:start] + pairs[stop:]) for start, stop in cuts(len(pairs)))
        yield from (
            value | {key: option} for key, item in pairs[:_MOST_POSITIONS] for option in _simpler(item)
        )
    elif kind in COLLECTIONS:
        yield from map(kind, _simpler_items(in_order(value)))


def _simpler_items(items: list[Any]) -> Iterator[list[Any]]:
    yield from (items[:start] + items[stop:] for start, stop in cuts(len(items)))
    if items and all(type(item) is int for item in items):
        ranks = {number: rank for rank, number in enumerate(sorted(set(items)))}
        yield from ([ranks[item] + lowest for item in items] for lowest in (0, 1))
    if items and all(type(item) in (list, tuple) for item in items):
        for at in range(min(len(items[0]), _MOST_POSITIONS)):
            narrower = [row[:at] + row[at + 1 :] for row in items]
            yield from (narrower, narrower[:at] + narrower[at + 1 :])
    for position, item in enumerate(items[:_MOST_POSITIONS]):
        for option in _simpler(item):
            if items.count(item) > 1:
                yield [option if other == item else other for other in items]
            yield [*items[:position], option, *items[position + 1 :]]
