"""Makes and shrinks a whole program's standard input, keeping the layout and habits of the samples."""

import re
from collections.abc import Iterator, Sequence
from functools import lru_cache
from itertools import chain, islice
from random import Random
from typing import TypeVar

from behavsel_cli.inputs.making.stdin.habits import Field, Habits, number_at
from behavsel_cli.inputs.making.stdin.layout import (
    INTEGER,
    Case,
    Count,
    Place,
    Rows,
    find_layout,
    line_by_line,
    split,
)

T = TypeVar("T")
_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,15}")
_DIGITS = re.compile(r"[0-9]{1,15}")
_TRIES, _MOST_SEEDS_APART, _MOST_CASES, _MOST_POSITIONS = 30, 10, 200, 50
_LONGEST_PARENT, _CHARACTERS_TO_CHECK = 5000, 500_000


class TokenMutator:
    def __init__(self, rng: Random, seeds: Sequence[str]) -> None:
        self._rng = rng
        self._read = lru_cache(_MOST_CASES)(self._parse)  # A huge seed is the parent of every proposal.
        samples = list(map(split, seeds))
        shared = find_layout(samples) if samples else None
        self._habits: list[Habits] = []
        for group in [samples] if shared else [[sample] for sample in samples[:_MOST_SEEDS_APART]]:
            layout = shared or find_layout(group) or line_by_line(group[0])
            cases = [case for sample in group for case in layout.read(sample) or ()]
            self._habits.append(Habits(layout, cases[:_MOST_CASES]))

    def _parse(self, text: str) -> tuple[Habits, list[Case]]:
        lines = split(text)
        found = ((habits, cases) for habits in self._habits if (cases := habits.layout.read(lines)))
        return next(found, (self._habits[0], []))

    def propose(self, text: str) -> str:
        rng = self._rng
        habits, parents = self._read(text)
        cases = []
        for _ in range(rng.choice((1, 1, 2, 3)) if habits.layout.repeated or habits.layout.ending else 1):
            parent = rng.choice(parents or habits.cases)
            largest = rng.choice((3, 5, 5, 9, 9, 15))
            make = _CaseMaker(habits, rng, largest)
            nearness = 0.1 * (len(text) < _LONGEST_PARENT)
            tries = (make.near(parent) if rng.random() < nearness else make.new() for _ in range(_TRIES))
            cases.append(next(filter(habits.kept_by, tries), parent))
        return habits.layout.write(cases)

    def simpler(self, text: str) -> Iterator[str]:
        """Inputs with fewer cases, or with a count or a number made smaller."""
        habits, cases = self._read(text)
        for at in range(min(len(cases), _MOST_POSITIONS)) if len(cases) > 1 else ():
            yield habits.layout.write([cases[at]])
            yield habits.layout.write(cases[:at] + cases[at + 1 :])
        rng = Random(text)
        for at, case in enumerate(cases):
            # Trees and permutations survive few cuts, so small new ones are tried too.
            small = (_CaseMaker(habits, rng, size).new() for size in (2, 3, 4, 5) * 15 if habits.sizes)
            most = _CHARACTERS_TO_CHECK // (len(text) + 1) + 2
            for option in chain(
                islice(_cuts(habits, case), most), small, islice(_lowered(habits, case), most)
            ):
                if habits.kept_by(option):
                    yield habits.layout.write([*cases[:at], option, *cases[at + 1 :]])


class _CaseMaker:
    def __init__(self, habits: Habits, rng: Random, largest: int) -> None:
        self._habits, self._rng, self._largest = habits, rng, largest
        self._sizes: dict[Place, int] = {}
        self._reach = rng.choice((3, 10, None, None))

    def new(self) -> Case:
        habits, rng = self._habits, self._rng
        self._sizes = {place: rng.randint(habits.least(place), self._largest) for place in habits.sizes}
        for place, twin in habits.twins.items():
            self._sizes[place] = self._sizes[twin]
        case: Case = []
        for at, block in enumerate(habits.layout.blocks):
            case.append(self._rows(at, *block.shape(case)))
        return case

    def near(self, case: Case) -> Case:
        """One token changed, so that what the case reached is likely to be reached again."""
        habits, rng = self._habits, self._rng
        self._sizes = {place: number_at(case, place) for place in habits.sizes}
        spots = list(islice(_spots(habits, case), _MOST_CASES))
        if not spots:
            return case
        spot, field = rng.choice(spots)
        return _replaced(case, spot, self._token(field))

    def _rows(self, at: int, height: int, width: int) -> Rows:
        habits, rng = self._habits, self._rng
        block, fields, rules = habits.layout.blocks[at], habits.fields[at], habits.rules[at]
        if block.kind == "ragged":
            known = [row for case in habits.cases for row in case[at]]
            return [self._like(rng.choice(known), fields[0], bool(block.rows)) for _ in range(height)]
        if block.kind == "letters":
            return self._letters(at, height, width)
        columns = fields if block.kind == "columns" else fields * width
        rows = [[self._token(field) for field in columns] for _ in range(height)]
        for (line, position), size in self._sizes.items():
            if line == at:
                rows[0][position] = str(size)
        first = fields[0].first if fields else 1
        if "permutation" in rules:
            rows = [list(map(str, rng.sample(range(first, first + width), width)))]
        if "sorted" in rules:
            rows[0].sort(key=int)
        if "no loops" in rules and (bound := fields[1].bound):
            for row, edge in zip(rows, self._edges(first, self._sizes[bound], height, rules), strict=False):
                row[:2] = map(str, edge)
        for row in rows if "ordered" in rules else ():
            row[:2] = sorted(row[:2], key=int)
        return rows

    def _edges(self, first: int, size: int, count: int, rules: set[str]) -> list[tuple[int, int]]:
        rng = self._rng
        nodes = rng.sample(range(first, first + size), size)
        edges = [(rng.choice(nodes[:at]), nodes[at]) for at in range(1, size) if "connected" in rules]
        others = [(one, other) for at, other in enumerate(nodes) for one in nodes[:at]]
        others = [edge for edge in others if edge not in edges or "no repeats" not in rules]
        edges += rng.sample(others, max(0, min(len(others), count - len(edges))))
        return rng.sample(edges, len(edges))

    def _letters(self, at: int, height: int, width: int) -> Rows:
        rng, markers = self._rng, self._habits.markers(at)
        seen = [letter for letter in self._habits.fields[at][0].seen[:1000] if letter not in markers]
        alphabet = rng.choice((seen, sorted(set(seen)), rng.choices(seen, k=2)))
        cells = (markers + rng.choices(alphabet, k=height * width))[: height * width]
        rng.shuffle(cells)
        return [cells[start : start + width] for start in range(0, len(cells), width)]

    def _like(self, row: list[str], field: Field, keep_start: bool) -> list[str]:
        """Among rows of unlike lengths, the first token and any words say what kind each is."""
        rng = self._rng
        if not keep_start:
            return [self._token(field) for _ in range(rng.randint(1, self._largest))] if field.seen else []
        numbers = field._replace(seen=[it for it in field.seen if INTEGER.fullmatch(it)], numeric=True)
        rest = [self._token(numbers) if INTEGER.fullmatch(token) else token for token in row[1:]]
        if all(map(INTEGER.fullmatch, row[1:])) and row[1:] == sorted(row[1:], key=int):
            rest.sort(key=int)
        return row[:1] + rest

    def _token(self, field: Field) -> str:
        rng = self._rng
        model = rng.choice(field.seen or ["1"])
        if field.closed:
            return model
        if field.bound:
            return str(field.first + rng.randrange(max(1, self._sizes[field.bound])))
        if field.numeric or (INTEGER.fullmatch(model) and not any(map(_is_padded, field.seen[:100]))):
            reach = self._reach or 2 * abs(int(model)) + 2
            negative = any(token.startswith("-") for token in field.seen[:1000])
            low = -reach if negative else max(0, self._habits.lowest)
            near = max(low, int(model) + rng.randint(-1, 1))
            return str(near if not self._reach and rng.random() < 0.3 else rng.randint(low, reach))
        if _DECIMAL.fullmatch(model):
            return f"{float(model) * rng.uniform(0, 2):.{len(model.partition('.')[2])}f}"
        if _DIGITS.search(model) and not model.isalnum():  # A time, a date, a sum, a list with commas.
            return _DIGITS.sub(self._digits, model)
        lengths = {len(token) for token in field.seen[:100]}
        fixed = len(lengths) == 1 and len(field.seen) > 1
        letters = "".join(field.seen[:100]) if rng.random() < 0.5 else model
        return "".join(rng.choices(letters, k=len(model) if fixed else rng.randint(1, self._largest)))

    def _digits(self, run: re.Match[str]) -> str:
        number = self._rng.randint(min(1, int(run[0])), max(9, int(run[0])))
        return str(number).zfill(len(run[0]))


def _is_padded(token: str) -> bool:
    return len(token) > 1 and token.isdigit() and token.startswith("0")


def _spots(habits: Habits, case: Case) -> Iterator[tuple[tuple[int, int, int], Field]]:
    """The tokens that may change alone: block, row and position."""
    for at, (block, fields) in enumerate(zip(habits.layout.blocks, habits.fields, strict=True)):
        for line, row in enumerate(case[at] if block.kind != "ragged" else ()):
            for position in range(len(row)):
                if (at, position) not in habits.sizes:
                    yield (at, line, position), fields[position if block.kind == "columns" else 0]


def _replaced(case: Case, spot: tuple[int, int, int], token: str) -> Case:
    at, line, position = spot
    rows = list(case[at])
    rows[line] = [*rows[line][:position], token, *rows[line][position + 1 :]]
    return [*case[:at], rows, *case[at + 1 :]]


def _cuts(habits: Habits, case: Case) -> Iterator[Case]:
    """A count made smaller, together with all that it counts."""
    for place in habits.sizes:
        size = number_at(case, place)
        tied = {place, *(it for it, twin in habits.twins.items() if twin == habits.twins.get(place))}
        for length in sorted({size // 2, 1} - {0}, reverse=True):
            for start in range(0, size, length)[:_MOST_POSITIONS]:
                cut = case
                for at, position in tied:
                    cut = _replaced(cut, (at, 0, position), str(size - length))
                cut = [
                    [_without(row, block.width, tied, start, length) for row in kept]
                    for block, rows in zip(habits.layout.blocks, cut, strict=True)
                    for kept in [_without(rows, block.rows, tied, start, length)]
                ]
                if habits.layout.read(split(habits.layout.write([cut]))) == [cut]:
                    yield cut


def _without(items: list[T], count: Count | int | None, tied: set[Place], start: int, length: int) -> list[T]:
    if not isinstance(count, Count) or count.place not in tied:
        return items
    return items[: start * count.scale] + items[(start + length) * count.scale :]


def _lowered(habits: Habits, case: Case) -> Iterator[Case]:
    for spot, field in islice(_spots(habits, case), _MOST_CASES):
        token = case[spot[0]][spot[1]][spot[2]]
        if field.numeric:
            numbers = sorted({0, 1, int(token) // 2, int(token) - 1})
            options = [str(it) for it in numbers if habits.lowest <= it and abs(it) < abs(int(token))]
        elif token.isalnum():
            options = [token[:at] + token[at + 1 :] for at in range(min(len(token), _MOST_POSITIONS))]
            options *= len({len(it) for it in field.seen[:100]}) > 1 or len(field.seen) == 1
        else:
            options = []
        yield from (_replaced(case, spot, option) for option in options if option)
