"""New argument tuples in the manner of the seeds: small changes to one, or one made afresh in its image."""

from itertools import permutations
from random import Random
from typing import Any

from behavsel_cli.inputs.making.arguments.harvest import Constants
from behavsel_cli.inputs.making.arguments.traits import (
    COLLECTIONS,
    ITEM,
    KEY,
    SIZED,
    Departure,
    Habits,
    Path,
    in_order,
    step_into,
)
from behavsel_cli.inputs.making.arguments.words import Speller

_SIZES = (0, 1, 1, 2, 2, 3, 3, 4, 4, 5, 5, 6, 7, 8, 10, 13)
_SCALES = (3, 5, 10, 10, 20, 0, 0, 100, 1000)  # 0: as large as the seeds' numbers.
_LONGEST = 200


class Mutator:
    def __init__(self, rng: Random, habits: Habits, constants: Constants, with_floats: bool) -> None:
        self._rng, self._habits, self._constants = rng, habits, constants
        self._with_floats = with_floats
        self._spellers: dict[Path, Speller] = {}
        self._reaches: dict[Path, Any] = {}
        # Each constant gets a turn of its own, since chance alone would rarely meet `x == 7919`.
        numbers = [number for number in constants.numbers if abs(number) > 3]
        neighbours = [number + step for number in numbers for step in (1, -1)]
        words = [word for word in constants.words if len(word) > 1]
        self._unplanted: list[Any] = [*numbers, *words, *neighbours][::-1]

    def propose(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        rng = self._rng
        # One manner for the whole input, so that its parts meet: shared values, equal widths.
        self._scale, self._width = rng.choice(_SCALES), rng.choice(_SIZES[1:9])
        self._signed, self._with_zero = rng.random() < 0.25, rng.random() < 0.4
        self._floating = self._with_floats and rng.random() < 0.3
        values = list(args)
        if not values:
            return args
        if self._unplanted and rng.random() < 0.25:
            values = list(self._planted(args, self._unplanted.pop()))
        elif rng.random() < 0.5:
            for position, value in enumerate(values):
                if len(values) == 1 or rng.random() < 0.8:
                    values[position] = self._fresh(value, (position,))
        else:
            for _ in range(rng.choice((1, 1, 2, 3))):
                position = rng.randrange(len(values))
                values[position] = self._changed(values[position], (position,))
        if len(values) > 1:
            self._relate(values)
        return tuple(self._tidied(value, (position,)) for position, value in enumerate(values))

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
        if numbers and path not in self._habits.records:
            usually_sorted = not self._habits.has(Departure.UNSORTED, path)
            if self._rng.random() < (0.5 if usually_sorted else 0.05):
                return type(value)(sorted(value))
        return value

    def _relate(self, values: list[Any]) -> None:
        """Restores what the seeds' arguments share, and sometimes makes one argument echo another."""
        rng, has = self._rng, self._habits.has
        pairs = list(permutations(range(len(values)), 2))
        if rng.random() < 0.35:
            here, there = rng.choice(pairs)
            values[here] = self._echo(values[here], values[there], (here,))
        for here, there in pairs:
            value, other = values[here], values[there]
            alike = here > there and type(value) is type(other) and type(value) in (list, tuple, str)
            if alike and not has(Departure.UNEQUAL_LENGTHS, (here,), there) and rng.random() < 0.9:
                values[here] = self._resized(value, len(other), (here,))
        for here, there in pairs:
            value, other = values[here], values[there]
            if type(value) is int and type(other) in SIZED:
                if not has(Departure.NOT_LENGTH, (here,), there):
                    values[here] = len(other)
                elif (
                    value >= len(other) and not has(Departure.PAST_END, (here,), there) and rng.random() < 0.8
                ):
                    values[here] = rng.randint(min(1, len(other)), len(other))

    def _echo(self, value: Any, other: Any, path: Path) -> Any:
        rng = self._rng
        if type(value) is str and type(other) is str and other and len(value) <= len(other):
            start = rng.randrange(len(other))
            return rng.choice((other[start : start + max(1, len(value))], other[: max(1, len(value))]))
        if type(value) is type(other):
            if type(value) in (list, tuple) and other and rng.random() < 0.5:
                start = rng.randrange(len(other))
                return other[start : start + rng.randint(1, len(other))]
            return other if rng.random() < 0.5 else self._changed(other, path)
        members = (
            [item for item in in_order(other) if type(item) is type(value)]
            if type(other) in (dict, *COLLECTIONS)
            else []
        )
        return rng.choice(members or [value])

    def _resized(self, value: Any, size: int, path: Path) -> Any:
        while len(value) < size:
            more = self._speller(path).changed("") if type(value) is str else type(value)([self._item(path)])
            value = value + more  # Never in place: it may be a seed's own list.
        return value[:size]

    def _speller(self, path: Path) -> Speller:
        if path not in self._spellers:
            seen = [value for value in self._habits.seen[path] if type(value) is str]
            self._spellers[path] = Speller(
                self._rng, seen, self._constants.words, self._habits.alphabets.get(path)
            )
        return self._spellers[path]

    def _item(self, path: Path, step: Any = ITEM) -> Any:
        below = (*path, step)
        return self._fresh(self._rng.choice(self._habits.seen[below] or [1]), below)

    def _fresh(self, like: Any, path: Path) -> Any:
        rng, kind = self._rng, type(like)
        if kind is int or kind is float:
            return self._number(float if self._floating and rng.random() < 0.5 else kind, path)
        size = rng.choice(_SIZES if len(path) == 1 else _SIZES[rng.random() < 0.7 : 10])
        if kind is str:
            return self._speller(path).fresh(like, size)
        if kind is dict:
            return {self._item(path, KEY): self._item(path) for _ in range(min(size, 6))}
        if kind not in COLLECTIONS:
            return self._changed(like, path) if rng.random() < 0.5 else like
        if path in self._habits.records:
            return kind(self._fresh(item, (*path, field)) for field, item in enumerate(like))
        is_row = len(path) > 1 and not self._habits.has(Departure.RAGGED, path[:-1])
        has_rows = like and kind in (list, tuple) and type(like[0]) in (list, tuple)
        if is_row or (has_rows and not self._habits.has(Departure.NOT_SQUARE, path)):
            size = self._width
        items = [self._item(path, step_into(kind)) for _ in range(min(size, 6) if has_rows else size)]
        if items and rng.random() < 0.15:
            items = rng.choices(items[:3], k=len(items))
        return kind(items)

    def _number(self, kind: type, path: Path) -> Any:
        rng, habits = self._rng, self._habits
        if path in habits.binary:
            return rng.randrange(2)
        reach = self._reach(path)
        # A number of its own often sets the amount of work, so it stays near the seeds' size.
        top = min(self._scale or reach, 10 * reach + 30 if len(path) == 1 else max(reach, 1000))
        if rng.random() < 0.1 and (
            near := [it for it in self._constants.numbers if abs(it) <= 30 * reach + 100]
        ):
            return kind(rng.choice(near) + rng.choice((-1, 0, 0, 1)))
        signed = self._signed or (habits.has(Departure.NEGATIVE, path) and self._with_zero)
        low = -top if signed else 0 if self._with_zero else 1
        if kind is int:
            return rng.randint(low, top)
        return round(rng.uniform(min(low, 0), min(top, 1e300)), rng.choice((0, 1, 1, 2, 3)))

    def _reach(self, path: Path) -> int:
        if path not in self._reaches:
            sizes = sorted(
                abs(it) for it in self._habits.seen[path] if type(it) in (int, float) and abs(it) < 1e300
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
            return self._speller(path).changed(value[:_LONGEST])
        if kind is bytes:
            return self._speller(path).changed(value[:_LONGEST].decode("latin-1")).encode("latin-1", "ignore")
        if kind is complex:
            return complex(self._nudged(value.real, path), self._nudged(value.imag, path))
        if kind is dict:
            return self._changed_mapping(value, path)
        if kind not in COLLECTIONS:
            return rng.choice(self._habits.seen[path] or [value])
        items = in_order(value)[:_LONGEST]
        if path in self._habits.records and items:
            field = rng.randrange(len(items))
            items[field] = self._changed(items[field], (*path, field))
            return kind(items)
        return kind(self._changed_items(items, path, step_into(kind)))

    def _nudged(self, value: Any, path: Path) -> Any:
        rng = self._rng
        if path in self._habits.binary or rng.random() < 0.3:
            return self._number(type(value), path)
        if type(value) is float:
            return rng.choice(
                (value + 1, value - 1, value / 2, value * 2, -value, 0.0, value // 1, round(value + 0.5, 9))
            )
        digits = str(abs(value) % 10**18)
        if len(digits) > 2 and rng.random() < 0.4:
            at = rng.randrange(len(digits))
            return int(
                rng.choice(
                    (
                        digits[at:],
                        digits[: at + 1],
                        digits[::-1],
                        digits[:at] + rng.choice(digits) + digits[at + 1 :],
                        digits[0] * (at + 1),
                    )
                )
            )
        return rng.choice(
            (value + 1, value - 1, value + 2, value - 2, value * 2, value // 2, -value, 0, 1, 2)
        )

    def _changed_items(self, items: list[Any], path: Path, step: str) -> list[Any]:
        rng = self._rng
        if not items:
            return [self._item(path, step)]
        at, other = rng.randrange(len(items)), rng.randrange(len(items))
        match rng.randrange(11):
            case 0:
                del items[at]
            case 1:
                items.insert(rng.randint(0, len(items)), self._item(path, step))
            case 2:
                items.insert(other, items[at])
            case 3:
                items[at] = items[other]
            case 4:
                items[at], items[other] = items[other], items[at]
            case 5:
                items = rng.choice((items[:at], items[at:], [items[at]]))
            case 6:
                items = rng.choice((items[::-1], items[at:] + items[:at], items[: at + 1] + items[at::-1]))
            case 7:
                rng.shuffle(items)
            case _:
                items[at] = self._changed(items[at], (*path, step))
        return items

    def _changed_mapping(self, mapping: dict[Any, Any], path: Path) -> dict[Any, Any]:
        rng = self._rng
        pairs = list(mapping.items())[:_LONGEST]
        choice = rng.randrange(5) if pairs else 0
        at = rng.randrange(len(pairs) or 1)
        if choice == 0:
            pairs.insert(at, (self._item(path, KEY), self._item(path)))
        elif choice == 1:
            del pairs[at]
        elif choice == 2:
            pairs[at] = (pairs[at][0], rng.choice(pairs)[1])
            rng.shuffle(pairs)
        else:
            pairs[at] = (pairs[at][0], self._changed(pairs[at][1], (*path, ITEM)))
        return dict(pairs)
