"""What the seeds have in common, and the ways in which a new input departs from that.

An input's traits are facts such as "argument 0 holds a negative number". A trait that no seed has is
a departure. Some departures are ordinary edge cases, and some leave the task altogether.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from enum import StrEnum
from itertools import pairwise, permutations
from typing import Any

Path = tuple[Any, ...]  # An argument's position, then a step per level: ITEM, KEY or a field's position.
ITEM, KEY = "item", "key"
COLLECTIONS = (list, tuple, set, frozenset)
SIZED = (str, bytes, dict, *COLLECTIONS)
_LONGEST_RECORD = 4  # Longer tuples are sequences, unless they mix types, as an object's fields do.
_SMALL_ALPHABET, _USES_OF_A_LETTER = 4, 5  # As DNA's or a compass's, and too often to be chance.
_FEWEST_BITS = 6  # Fewer zeros and ones may be just small numbers.
_QUORUM = 0.1  # The share of doubtful seeds that makes a trait usual.
_FAR_FACTOR, _SMALL = 100, 10  # A number is far at a hundred times the seeds' largest, or small ones'.
_FAR_LENGTH_FACTOR = 5


class Departure(StrEnum):
    TYPE = "type"
    ALPHABET = "alphabet"  # A new character where the seeds plainly use a few, such as brackets or bits.
    RAGGED = "ragged"
    NOT_SQUARE = "not square"
    WIDTH = "width"  # Rows of a new length, where the seeds' rows are pairs or the like.
    NOT_LENGTH = "not the length"  # A number that is no longer the length of another argument.
    UNEQUAL_LENGTHS = "unequal lengths"
    PAST_END = "past the end"
    AT_END = "at the end"
    SWAPPED = "swapped"  # Two numbers that are no longer in order.
    NEGATIVE = "negative"
    ZERO = "zero"
    EMPTY = "empty"
    UNSORTED = "unsorted"
    NOT_BINARY = "not binary"
    UPPER = "upper case"
    LOWER = "lower case"
    DIGIT = "digit"
    SPACE = "space"
    SPACING = "spacing"  # Doubled, leading or trailing blanks.
    SYMBOL = "symbol"
    NOT_PLAIN = "not plain"  # Beyond ASCII, or a control character.
    FAR = "far"  # A much larger number or length.


Trait = tuple[Departure, Path, Any]


def in_order(items: Iterable[Any]) -> list[Any]:
    """Sets are walked in a fixed order, since this process's hashing is not seeded."""
    return sorted(items, key=repr) if isinstance(items, set | frozenset) else list(items)


def step_into(kind: type) -> str:
    """A set's members are kept with keys, since both must be hashable."""
    return KEY if kind in (set, frozenset) else ITEM


class SeedTraits:
    """Learnt from the seeds' argument tuples."""

    def __init__(self, trusted: Sequence[tuple[Any, ...]], others: Sequence[tuple[Any, ...]]) -> None:
        self.seen: defaultdict[Path, list[Any]] = defaultdict(list)
        self.records: set[Path] = set()
        self.alphabets: dict[Path, str] = {}
        self.binary: set[Path] = set()
        seeds = [*trusted, *others]
        for position in range(max(map(len, seeds))):
            self._learn((position,), [args[position] for args in seeds if position < len(args)])
        self._largest: defaultdict[int, float] = defaultdict(lambda: _FAR_FACTOR * _SMALL)  # By argument.
        self._longest: defaultdict[int, int] = defaultdict(lambda: _FAR_LENGTH_FACTOR * _SMALL)
        for (position, *_), values in self.seen.items():
            sizes = [_FAR_FACTOR * abs(it) for it in values if type(it) in (int, float)]
            lengths = [_FAR_LENGTH_FACTOR * len(it) for it in values if type(it) in SIZED]
            self._largest[position] = max([self._largest[position], *sizes])
            self._longest[position] = max([self._longest[position], *lengths])
        self.usual = {trait for args in trusted for trait in self.traits(args)}
        self.trusted = frozenset(self.usual)
        typed = {path for kind, path, _ in self.usual if kind is Departure.TYPE}
        # Other seeds include mistakes and deliberately bad calls, so a trait needs several of them.
        votes = Counter(trait for args in others for trait in self.traits(args))
        quorum = max(_QUORUM * len(others), 1 if trusted else 0)
        self.usual |= {
            trait
            for trait, count in votes.items()
            if count > quorum
            and not (trait[0] is Departure.TYPE and trait[1] in typed and trait[2] is not float)
        }

    def _learn(self, path: Path, values: list[Any]) -> None:
        if not values:
            return
        self.seen[path] = values
        letters = "".join(value for value in values if type(value) is str)
        if _is_closed_alphabet(letters):
            self.alphabets[path] = "".join(sorted(set(letters)))
        if len(values) >= _FEWEST_BITS and all(type(value) is int and value in (0, 1) for value in values):
            self.binary.add(path)
        groups = [in_order(value) for value in values if type(value) in COLLECTIONS]
        if _are_records(values, groups):
            self.records.add(path)
            for field, column in enumerate(zip(*groups, strict=True)):
                self._learn((*path, field), list(column))
            return
        below: dict[str, list[Any]] = {ITEM: [], KEY: []}
        for value in values:
            if type(value) is dict:
                below[KEY] += value
                below[ITEM] += value.values()
            elif type(value) in COLLECTIONS:
                below[step_into(type(value))] += in_order(value)
        for step, items in below.items():
            self._learn((*path, step), items)

    def has(self, kind: Departure, path: Path, detail: Any = None) -> bool:
        return (kind, path, detail) in self.usual

    def traits(self, args: tuple[Any, ...]) -> set[Trait]:
        found: set[Trait] = set(_relations(args))
        for position, value in enumerate(args):
            self._add(found, (position,), value)
        return found

    def _add(self, found: set[Trait], path: Path, value: Any) -> None:
        kind = type(value)
        found.add((Departure.TYPE, path, kind))
        if kind in SIZED and len(value) > self._longest[path[0]]:
            found.add((Departure.FAR, path, None))
        if kind is int or kind is float:
            if abs(value) > self._largest[path[0]]:
                found.add((Departure.FAR, path, None))
            if value <= 0:
                found.add((Departure.NEGATIVE if value else Departure.ZERO, path, None))
            if path in self.binary and value not in (0, 1):
                found.add((Departure.NOT_BINARY, path, None))
        elif kind in SIZED and not value:
            found.add((Departure.WIDTH if path in self.records else Departure.EMPTY, path, None))
        elif kind is str:
            found.update((departure, path, None) for departure in _spelling(value, self.alphabets.get(path)))
        elif kind is dict:
            for key, item in value.items():
                self._add(found, (*path, KEY), key)
                self._add(found, (*path, ITEM), item)
        elif path in self.records and kind in COLLECTIONS:
            found.add((Departure.WIDTH, path, len(value)))
            for field, item in enumerate(value):
                self._add(found, (*path, field), item)
        elif kind in COLLECTIONS:
            found.update((departure, path, None) for departure in _arrangement(value))
            below = (*path, step_into(kind))
            for item in _telling(value):
                self._add(found, below, item)


def _telling(items: Any) -> Any:
    """Of whole numbers, only the extremes and zero can have a trait that the others lack."""
    if len(items) <= 3 or set(map(type, items)) != {int}:
        return items
    return (min(items), max(items), 0) if 0 in items else (min(items), max(items))


def _is_closed_alphabet(letters: str) -> bool:
    """Few characters, used again and again."""
    used = set(letters)
    if used == {"0", "1"} or (len(used) > 1 and used - {" "} and used <= set("()[]{}<> ")):
        return True
    return 1 < len(used) <= _SMALL_ALPHABET and len(letters) >= _USES_OF_A_LETTER * len(used)


def _are_records(values: list[Any], groups: list[list[Any]]) -> bool:
    """Whether positions have meanings of their own, as in (name, age) or (x, y)."""
    if not groups or len(groups) < len(values) or len(set(map(len, groups))) > 1:
        return False
    width = len(groups[0])
    if any(type(value) not in (list, tuple) for value in values) or width < 2:
        return False
    if width > _LONGEST_RECORD:
        return type(values[0]) is tuple and all(len(set(map(type, group))) > 1 for group in groups)
    if len(groups) == 1:
        return type(values[0]) is tuple and len(set(map(type, groups[0]))) == width
    layouts = {tuple(map(type, group)) for group in groups}
    mixed = len(layouts) == 1 and len(set(*layouts)) > 1
    return mixed or (width == 2 and len(groups) > 2) or (type(values[0]) is tuple and len(groups) > 2)


def _spelling(text: str, alphabet: str | None) -> Iterator[Departure]:
    if alphabet and text.strip(alphabet):
        yield Departure.ALPHABET
    if not (text.isascii() and text.isprintable()):
        yield Departure.NOT_PLAIN
    for char in set(text):
        if char.isalpha():
            yield Departure.UPPER if char.isupper() else Departure.LOWER
        else:
            yield Departure.DIGIT if char.isdigit() else Departure.SPACE if char == " " else Departure.SYMBOL
    if "  " in text or text != text.strip(" "):
        yield Departure.SPACING


def _arrangement(items: Any) -> Iterator[Departure]:
    kinds = set(map(type, items))
    if kinds <= {list, tuple}:
        widths = set(map(len, items))
        if len(widths) > 1:
            yield Departure.RAGGED
        if widths != {len(items)}:
            yield Departure.NOT_SQUARE
    elif type(items) in (list, tuple) and kinds <= {int, float} and any(a > b for a, b in pairwise(items)):
        yield Departure.UNSORTED


def _relations(args: tuple[Any, ...]) -> Iterator[Trait]:
    for (here, value), (there, other) in permutations(enumerate(args), 2):
        if type(value) is int and type(other) in SIZED:
            if value != len(other):
                yield Departure.NOT_LENGTH, (here,), there
            if value >= len(other):
                yield Departure.AT_END, (here,), there
            if value > len(other):
                yield Departure.PAST_END, (here,), there
        elif type(value) is int and type(other) is int and value > other:
            yield Departure.SWAPPED, (here,), there
        elif (
            here < there and type(value) in SIZED and type(other) is type(value) and len(value) != len(other)
        ):
            yield Departure.UNEQUAL_LENGTHS, (there,), here
