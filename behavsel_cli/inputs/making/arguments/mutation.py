"""New argument tuples in the manner of the seeds: small changes to one, or one made afresh in its image."""

from itertools import permutations
from random import Random
from typing import Any

from behavsel_cli.inputs.making.arguments.edits import (
    LIST_EDITS,
    MAPPING_EDITS,
    ItemEdits,
    edited_digits,
    nudged_float,
    nudged_integer,
)
from behavsel_cli.inputs.making.arguments.odds import Odds
from behavsel_cli.inputs.making.arguments.text import TextMutator
from behavsel_cli.inputs.making.arguments.traits import (
    COLLECTIONS,
    ITEM,
    KEY,
    SIZED,
    Departure,
    Path,
    SeedTraits,
    in_order,
    step_into,
)
from behavsel_cli.source.constants import Constants

# Most faults show on a few small items, and those are the easiest to read.
_SIZES = (0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10, 13)
_NESTED_SIZES, _WIDTHS, _MOST_ROWS = _SIZES[:10], _SIZES[1:9], 6
_SCALES = (3, 5, 10, 10, 20, 0, 0, 100, 1000)  # 0: as large as the seeds' numbers.
_EDITS_AT_ONCE = (1, 1, 2, 3)
_LONGEST = 200  # Of what is kept of a parent, so that edits do not grow it without end.
_MET_ANYWAY = 3  # Constants up to this size need no turn of their own.
_LARGEST_FLOAT = 1e300  # Leaves room for arithmetic.


class Mutator:
    def __init__(self, rng: Random, traits: SeedTraits, constants: Constants, with_floats: bool) -> None:
        self._rng, self._traits, self._constants = rng, traits, constants
        self._with_floats = with_floats
        self._text_mutators: dict[Path, TextMutator] = {}
        self._reaches: dict[Path, Any] = {}
        # Each constant gets a turn of its own, since chance alone would rarely meet `x == 7919`.
        numbers = [number for number in constants.numbers if abs(number) > _MET_ANYWAY]
        neighbours = [number + step for number in numbers for step in (1, -1)]
        words = [word for word in constants.words if len(word) > 1]
        self._unplanted: list[Any] = [*numbers, *words, *neighbours][::-1]

    def propose(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        rng = self._rng
        # One manner for the whole input, so that its parts meet: shared values, equal widths.
        self._scale, self._width = rng.choice(_SCALES), rng.choice(_WIDTHS)
        self._signed, self._with_zero = self._chance(Odds.SIGNED), self._chance(Odds.WITH_ZERO)
        self._floating = self._with_floats and self._chance(Odds.FLOATING)
        if not args:
            return args
        if self._unplanted and self._chance(Odds.PLANT_CONSTANT):
            values = list(self._planted(args, self._unplanted.pop()))
        else:
            values = self._renewed(args) if self._chance(Odds.AFRESH) else self._edited(args)
        if len(values) > 1:
            self._relate(values)
        return tuple(self._tidied(value, (position,)) for position, value in enumerate(values))

    def _chance(self, odds: float) -> bool:
        return self._rng.random() < odds

    def _renewed(self, args: tuple[Any, ...]) -> list[Any]:
        return [
            self._fresh(value, (position,)) if len(args) == 1 or self._chance(Odds.RENEW_ARGUMENT) else value
            for position, value in enumerate(args)
        ]

    def _edited(self, args: tuple[Any, ...]) -> list[Any]:
        values = list(args)
        for _ in range(self._rng.choice(_EDITS_AT_ONCE)):
            position = self._rng.randrange(len(values))
            values[position] = self._changed(values[position], (position,))
        return values

    def _planted(self, value: Any, constant: Any) -> Any:
        """The value with one of its parts, of the constant's type, replaced by the constant."""
        if type(value) in (list, tuple) and value:
            fitting = [at for at, it in enumerate(value) if (type(it) is str) == (type(constant) is str)]
            at = self._rng.choice(fitting or range(len(value)))
            return type(value)([*value[:at], self._planted(value[at], constant), *value[at + 1 :]])
        if type(value) is float and type(constant) is int:
            return float(constant)
        return constant if type(value) is type(constant) else value

    def _tidied(self, value: Any, path: Path) -> Any:
        numbers = type(value) in (list, tuple) and all(type(item) in (int, float) for item in value)
        if numbers and path not in self._traits.records:
            usually_sorted = not self._traits.has(Departure.UNSORTED, path)
            if self._chance(Odds.SORTED_LIKE_SEEDS if usually_sorted else Odds.SORTED_ANYWAY):
                return type(value)(sorted(value))
        return value

    def _relate(self, values: list[Any]) -> None:
        """Restores what the seeds' arguments share, and sometimes makes one argument echo another."""
        rng, has = self._rng, self._traits.has
        pairs = list(permutations(range(len(values)), 2))
        if self._chance(Odds.ECHO):
            here, there = rng.choice(pairs)
            values[here] = self._echo(values[here], values[there], (here,))
        for here, there in pairs:
            value, other = values[here], values[there]
            alike = here > there and type(value) is type(other) and type(value) in (list, tuple, str)
            if (
                alike
                and not has(Departure.UNEQUAL_LENGTHS, (here,), there)
                and self._chance(Odds.EQUAL_LENGTHS)
            ):
                values[here] = self._resized(value, len(other), (here,))
        for here, there in pairs:
            value, other = values[here], values[there]
            if type(value) is int and type(other) in SIZED:
                if not has(Departure.NOT_LENGTH, (here,), there):
                    values[here] = len(other)
                elif (
                    value >= len(other)
                    and not has(Departure.PAST_END, (here,), there)
                    and self._chance(Odds.INDEX_WITHIN)
                ):
                    values[here] = rng.randint(min(1, len(other)), len(other))

    def _echo(self, value: Any, other: Any, path: Path) -> Any:
        rng = self._rng
        if type(value) is str and type(other) is str and other and len(value) <= len(other):
            start = rng.randrange(len(other))
            return rng.choice((other[start : start + max(1, len(value))], other[: max(1, len(value))]))
        if type(value) is type(other):
            if type(value) in (list, tuple) and other and self._chance(Odds.EVEN):
                start = rng.randrange(len(other))
                return other[start : start + rng.randint(1, len(other))]
            return other if self._chance(Odds.EVEN) else self._changed(other, path)
        members = (
            [item for item in in_order(other) if type(item) is type(value)]
            if type(other) in (dict, *COLLECTIONS)
            else []
        )
        return rng.choice(members or [value])

    def _resized(self, value: Any, size: int, path: Path) -> Any:
        while len(value) < size:
            more = (
                self._text_mutator(path).changed("")
                if type(value) is str
                else type(value)([self._item(path)])
            )
            value = value + more  # Never in place: it may be a seed's own list.
        return value[:size]

    def _text_mutator(self, path: Path) -> TextMutator:
        if path not in self._text_mutators:
            seen = [value for value in self._traits.seen[path] if type(value) is str]
            self._text_mutators[path] = TextMutator(
                self._rng, seen, self._constants.words, self._traits.alphabets.get(path)
            )
        return self._text_mutators[path]

    def _item(self, path: Path, step: Any = ITEM) -> Any:
        below = (*path, step)
        return self._fresh(self._rng.choice(self._traits.seen[below] or [1]), below)

    def _size(self, path: Path) -> int:
        if len(path) == 1:
            return self._rng.choice(_SIZES)
        return self._rng.choice(_NESTED_SIZES[1:] if self._chance(Odds.FILLED_WHEN_NESTED) else _NESTED_SIZES)

    def _fresh(self, like: Any, path: Path) -> Any:
        rng, kind = self._rng, type(like)
        if kind is int or kind is float:
            return self._number(float if self._floating and self._chance(Odds.EVEN) else kind, path)
        size = self._size(path)
        if kind is str:
            return self._text_mutator(path).fresh(like, size)
        if kind is dict:
            return {self._item(path, KEY): self._item(path) for _ in range(min(size, _MOST_ROWS))}
        if kind not in COLLECTIONS:
            return self._changed(like, path) if self._chance(Odds.EVEN) else like
        if path in self._traits.records:
            return kind(self._fresh(item, (*path, field)) for field, item in enumerate(like))
        is_row = len(path) > 1 and not self._traits.has(Departure.RAGGED, path[:-1])
        has_rows = like and kind in (list, tuple) and type(like[0]) in (list, tuple)
        if is_row or (has_rows and not self._traits.has(Departure.NOT_SQUARE, path)):
            size = self._width
        items = [
            self._item(path, step_into(kind)) for _ in range(min(size, _MOST_ROWS) if has_rows else size)
        ]
        if items and self._chance(Odds.FEW_DISTINCT):
            items = rng.choices(items[:3], k=len(items))
        return kind(items)

    def _number(self, kind: type, path: Path) -> Any:
        rng, traits = self._rng, self._traits
        if path in traits.binary:
            return rng.randrange(2)
        reach = self._reach(path)
        # A number of its own often sets the amount of work, so it stays near the seeds' size.
        top = min(self._scale or reach, 10 * reach + 30 if len(path) == 1 else max(reach, 1000))
        if self._chance(Odds.NEAR_CONSTANT) and (
            near := [it for it in self._constants.numbers if abs(it) <= 30 * reach + 100]
        ):
            return kind(rng.choice(near) + rng.choice((-1, 0, 0, 1)))
        signed = self._signed or (traits.has(Departure.NEGATIVE, path) and self._with_zero)
        low = -top if signed else 0 if self._with_zero else 1
        if kind is int:
            return rng.randint(low, top)
        return round(rng.uniform(min(low, 0), min(top, _LARGEST_FLOAT)), rng.choice((0, 1, 1, 2, 3)))

    def _reach(self, path: Path) -> int:
        """Twice the seeds' numbers, but for the largest fifth, which are often stress tests."""
        if path not in self._reaches:
            sizes = sorted(
                abs(it)
                for it in self._traits.seen[path]
                if type(it) in (int, float) and abs(it) < _LARGEST_FLOAT
            )
            self._reaches[path] = 2 * int(sizes[len(sizes) * 4 // 5] if sizes else 5) + 2
        return int(self._reaches[path])

    def _changed(self, value: Any, path: Path) -> Any:
        rng, kind = self._rng, type(value)
        if kind is bool:
            return not value
        if kind is int or kind is float:
            return self._nudged(value, path)
        if kind is str:
            return self._text_mutator(path).changed(value[:_LONGEST])
        if kind is bytes:
            return (
                self._text_mutator(path)
                .changed(value[:_LONGEST].decode("latin-1"))
                .encode("latin-1", "ignore")
            )
        if kind is complex:
            return complex(self._nudged(value.real, path), self._nudged(value.imag, path))
        if kind is dict:
            return self._changed_mapping(value, path)
        if kind not in COLLECTIONS:
            return rng.choice(self._traits.seen[path] or [value])
        items = in_order(value)[:_LONGEST]
        if path in self._traits.records and items:
            field = rng.randrange(len(items))
            items[field] = self._changed(items[field], (*path, field))
            return kind(items)
        return kind(self._changed_items(items, path, step_into(kind)))

    def _nudged(self, value: Any, path: Path) -> Any:
        if path in self._traits.binary or self._chance(Odds.NEW_NUMBER):
            return self._number(type(value), path)
        if type(value) is float:
            return nudged_float(self._rng, value)
        digits = str(abs(value) % 10**18)
        if len(digits) > 2 and self._chance(Odds.EDIT_DIGITS):
            return edited_digits(self._rng, digits)
        return nudged_integer(self._rng, value)

    def _changed_items(self, items: list[Any], path: Path, step: str) -> list[Any]:
        rng = self._rng
        if not items:
            return [self._item(path, step)]
        at, other = rng.randrange(len(items)), rng.randrange(len(items))
        edits = ItemEdits(
            rng, items, at, other, lambda: self._item(path, step), lambda it: self._changed(it, (*path, step))
        )
        rng.choice(LIST_EDITS)(edits)
        return items

    def _changed_mapping(self, mapping: dict[Any, Any], path: Path) -> dict[Any, Any]:
        def new_pair() -> tuple[Any, Any]:
            return self._item(path, KEY), self._item(path)

        def changed_pair(pair: tuple[Any, Any]) -> tuple[Any, Any]:
            return pair[0], self._changed(pair[1], (*path, ITEM))

        pairs = list(mapping.items())[:_LONGEST]
        edit = self._rng.choice(MAPPING_EDITS) if pairs else ItemEdits.insert_here
        at = self._rng.randrange(len(pairs) or 1)
        edit(ItemEdits(self._rng, pairs, at, at, new_pair, changed_pair))
        return dict(pairs)
