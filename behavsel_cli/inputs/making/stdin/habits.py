"""What every sample of standard input shares, and a new one must therefore keep."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

from behavsel_cli.inputs.making.stdin.layout import INTEGER, Block, Case, Count, Layout, Place, Rows

_ENOUGH_VALUES, _ENOUGH_SAMPLES, _FEW_LINES = 5, 3, 4


class Field(NamedTuple):
    """A block's column, or all its tokens if it has no fixed columns."""

    seen: list[str]
    numeric: bool
    closed: bool  # Holds nothing but what was seen: bits, keywords, the codes of queries.
    bound: Place | None  # The header's number that it never exceeds.
    first: int  # Whether it would number things from 0 or from 1.


def number_at(case: Case, place: Place) -> int:
    return Count(place).within(case)


def pairs_of(rows: Rows) -> list[tuple[int, int]]:
    return [(int(row[0]), int(row[1])) for row in rows]


class Habits:
    def __init__(self, layout: Layout, cases: Sequence[Case]) -> None:
        self.layout, self.cases = layout, cases
        tokens = [it for case in cases for rows in case for row in rows for it in row]
        numbers = [int(token) for token in tokens if INTEGER.fullmatch(token)]
        self.lowest = min([1, *numbers])
        headers = [
            (at, position)
            for at, block in enumerate(layout.blocks)
            if block.is_header
            for position in range(len(cases[0][at][0]))
        ]
        self._numbers = [place for place in headers if all(number_at(it, place) >= 0 for it in cases)]
        counted = sorted({count.place for count in layout.counts})
        # Either of two numbers that are always equal may be the count, so they stay equal.
        self.twins = {
            place: twin
            for place in self._numbers
            for twin in counted[::-1]
            if all(number_at(case, place) == number_at(case, twin) for case in cases)
        }
        self.fields = [self._fields(at, block) for at, block in enumerate(layout.blocks)]
        bounds = {field.bound for fields in self.fields for field in fields if field.bound}
        self.sizes = sorted({*self.twins, *bounds})
        self.rules = [
            {name for name, holds in self._rules(at).items() if all(map(holds, cases))} - self._by_chance(at)
            for at in range(len(layout.blocks))
        ]
        self._checks = [self._rules(at)[name] for at, names in enumerate(self.rules) for name in names]

    def kept_by(self, case: Case) -> bool:
        return (
            all(number_at(case, place) == number_at(case, twin) for place, twin in self.twins.items())
            and all(number_at(case, place) >= self.least(place) for place in self.sizes)
            and all(
                token in field.seen if field.closed else self._in_range(token, field, case)
                for at, fields in enumerate(self.fields)
                for position, field in enumerate(fields)
                for token in self._tokens(case, at, position)
            )
            and all(check(case) for check in self._checks)
        )

    def least(self, place: Place) -> int:
        offsets = [count.offset for count in self.layout.counts if count.place == place]
        return 1 - min(offsets, default=0)

    def markers(self, at: int) -> list[str]:
        """Letters such as a maze's start and goal, which every grid has once."""
        if self.layout.blocks[at].kind != "letters" or not self.layout.blocks[at].rows:
            return []
        tallies = [Counter(self._tokens(case, at, 0)) for case in self.cases]
        if not any(letter in tallies[0] for letter in ".#*"):
            return []
        return [it for it in tallies[0] if it not in ".#*" and all(tally[it] == 1 for tally in tallies)]

    def _in_range(self, token: str, field: Field, case: Case) -> bool:
        if not field.bound or not INTEGER.fullmatch(token):
            return True
        return field.first <= int(token) < field.first + number_at(case, field.bound)

    def _tokens(self, case: Case, at: int, position: int) -> Iterator[str]:
        if self.layout.blocks[at].kind == "columns":
            return (row[position] for row in case[at])
        return (token for row in case[at] for token in row)

    def _fields(self, at: int, block: Block) -> list[Field]:
        width = block.width if block.kind == "columns" and isinstance(block.width, int) else 1
        return [self._field(at, block, position, width) for position in range(width)]

    def _field(self, at: int, block: Block, position: int, width: int) -> Field:
        seen = [token for case in self.cases for token in self._tokens(case, at, position)]
        distinct = set(seen)
        is_edge = block.rows and block.kind == "columns" and position < 2
        ends = (token for case in self.cases for row in case[at] for token in row[:2])
        first = int("0" not in (ends if is_edge else distinct))
        numeric = block.kind != "letters" and all(map(INTEGER.fullmatch, distinct))
        if block.kind == "letters":
            closed = True
        elif self._is_unexplained(at):
            return Field(seen, numeric, True, None, first)
        elif numeric:
            is_code = bool(block.rows) and position == 0 and width > 2 and distinct == {"1", "2"}
            closed = not block.is_header and len(seen) > 2 and (distinct == {"0", "1"} or is_code)
        else:
            closed = block.kind != "ragged" and len(distinct) < len(seen) and all(map(str.isalpha, distinct))
        if closed or (at, position) in self.twins or not (numeric or block.kind == "ragged"):
            return Field(seen, numeric, closed, None, first)
        limits = [place for place in self._numbers if place[0] < at]
        if block.is_header:
            limits = [place for place in self.twins if place[0] <= at]
        elif block.kind == "tokens":
            limits = [place for place in limits if place in self.twins and len(seen) >= _ENOUGH_VALUES]
        elif block.rows and self.layout.blocks[block.rows.place[0]].width == 1 and not block.rows.offset:
            limits = [place for place in limits if place != block.rows.place]
        bounded = (Field(seen, numeric, False, place, first) for place in limits)
        return next(
            (
                field
                for field in bounded
                if all(
                    self._in_range(it, field, c) for c in self.cases for it in self._tokens(c, at, position)
                )
            ),
            Field(seen, numeric, False, None, first),
        )

    def _is_unexplained(self, at: int) -> bool:
        """A first line that probably counts something, or a last line of zeros that ends the input."""
        blocks, case = self.layout.blocks, self.cases[0]
        if len(blocks) < 2 or not blocks[at].is_header:
            return False
        if at == len(blocks) - 1:
            return len(blocks) > 2 and all(set(it[at][0]) == {"0"} for it in self.cases)
        is_long = len(blocks) > _FEW_LINES or any(len(row) > _FEW_LINES for rows in case[1:] for row in rows)
        return at == 0 and is_long and not self.layout.counts and all(map(INTEGER.fullmatch, case[0][0]))

    def _rules(self, at: int) -> dict[str, Callable[[Case], bool]]:
        block, fields = self.layout.blocks[at], self.fields[at]
        if markers := self.markers(at):
            return {"markers": lambda case: all(sum(r.count(it) for r in case[at]) == 1 for it in markers)}
        if block.kind == "tokens" and not block.rows and fields[0].numeric:
            first = fields[0].first
            return {
                "sorted": lambda case: case[at][0] == sorted(case[at][0], key=int),
                "permutation": lambda case: (
                    sorted(map(int, case[at][0])) == list(range(first, first + len(case[at][0])))
                ),
            }
        if not block.rows or len(fields) < 2 or not (fields[0].numeric and fields[1].numeric):
            return {}
        rules: dict[str, Callable[[Case], bool]] = {
            "ordered": lambda case: all(one <= other for one, other in pairs_of(case[at]))
        }
        if (bound := fields[1].bound) and fields[0].bound:
            rules["no loops"] = lambda case: all(one != other for one, other in pairs_of(case[at]))
            rules["no repeats"] = lambda case: len(set(map(frozenset, pairs_of(case[at])))) == len(case[at])
            rules["connected"] = lambda case: _is_connected(pairs_of(case[at]), number_at(case, bound))
        return rules

    def _by_chance(self, at: int) -> set[str]:
        """People write `1 2 3` for any list, and `1 2` for any pair."""
        long = [row for case in self.cases for row in case[at] if len(row) > 2]
        doubted = {"sorted"} if len(long) < _ENOUGH_SAMPLES else set()
        if all(row == sorted(row, key=lambda token: (len(token), token)) for row in long):
            doubted.add("permutation")
        fields = self.fields[at]
        if fields and not fields[0].bound and len(fields[0].seen) < _ENOUGH_SAMPLES:
            doubted.add("ordered")
        return doubted


def _is_connected(pairs: list[tuple[int, int]], size: int) -> bool:
    neighbours: dict[int, list[int]] = {}
    for one, other in pairs:
        neighbours.setdefault(one, []).append(other)
        neighbours.setdefault(other, []).append(one)
    waiting, reached = list(neighbours)[:1], set()
    while waiting:
        reached.add(node := waiting.pop())
        waiting += neighbours.pop(node, ())
    return len(reached) == size
