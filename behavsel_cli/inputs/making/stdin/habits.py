"""What every sample of standard input obeys, and a new one should therefore keep."""

import math
import operator
from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterator, Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from behavsel_cli.inputs.making.stdin.layout import BREAK, Choice, Count, Layout, Record, Repeat, Slot, scopes
from behavsel_cli.inputs.making.stdin.tokens import Numbers, Words, are_codes, markers_in

Rows = Sequence[tuple[int, ...]]
SIGNS: dict[str, Callable[[int, int], bool]] = {
    "<": operator.lt,
    "<=": operator.le,
    "==": operator.eq,
    "!=": operator.ne,
    ">=": operator.ge,
    ">": operator.gt,
}
_NEAR = 3  # A number that never comes within this factor of another is not held back by it.
_NEVER_EQUAL_ENOUGH = 5  # Fewer pairs are often unequal by chance, and equal ones find many faults.
_INDICES_ENOUGH, _FEW_PEERS = 4, 3
_NEAREST_NUMBERS = 12  # Of those read before, which may bound a number.
# How unlikely it must be that the samples are so by chance. People like to write `2 3 5` for any list.
_DISTINCT_BY_CHANCE, _DISTINCT_INDICES_BY_CHANCE, _SORTED_BY_CHANCE = 0.03, 0.25, 0.02


class Bound(NamedTuple):
    """How a number stands to one that was read before it."""

    slot: Slot
    sign: str
    other: Slot
    scale: int = 1

    def holds(self, value: int, scope: Record) -> bool:
        return SIGNS[self.sign](value, self.scale * int(scope[self.other]))


class Pattern(NamedTuple):
    """What holds of some columns of a list, taken over all its rows."""

    name: str  # In `PATTERNS`.
    repeat: Repeat
    slots: tuple[Slot, ...]
    nodes: Slot | None = None  # How many a graph has.

    def rows(self, rounds: Sequence[Record]) -> Rows:
        return [tuple(int(record[slot]) for slot in self.slots) for record in rounds]

    def holds(self, rounds: Sequence[Record], scope: Record) -> bool:
        return PATTERNS[self.name](self.rows(rounds), int(scope[self.nodes]) if self.nodes else 0)


def joins(edges: Rows) -> int:
    """How many of the edges join two parts of the graph that were apart."""
    parent: dict[int, int] = {}

    def root(node: int) -> int:
        while node in parent:
            parent[node] = node = parent.get(parent[node], parent[node])
        return node

    for one, other in edges:
        if (first := root(one)) != (second := root(other)):
            parent[first] = second
    return len(parent)


PATTERNS: dict[str, Callable[[Rows, int], bool]] = {
    "sorted": lambda rows, _: list(rows) == sorted(rows),
    "distinct": lambda rows, _: len({value for row in rows for value in row}) == sum(map(len, rows)),
    "parents": lambda rows, _: all(value <= at + 1 for at, (value,) in enumerate(rows)),
    "no repeats": lambda rows, _: len(set(map(frozenset, rows))) == len(rows),
    "connected": lambda rows, nodes: joins(rows) == nodes - 1,
}


class Habits:
    def __init__(self, layout: Layout, samples: Sequence[Record], ties: Sequence[tuple[Slot, Slot]]) -> None:
        """`ties` are numbers of which either may be a count, so they stay equal."""
        self.layout = layout
        self._seen: defaultdict[Slot | Repeat, list[Record]] = defaultdict(list)  # The scope, each time.
        for record, scope in (it for sample in samples for it in scopes(sample)):
            for node in record:
                self._seen[node].append(scope)
        nodes = [node for node in layout.nodes if isinstance(node, Slot | Repeat) and node in self._seen]
        slots = [node for node in nodes if isinstance(node, Slot)]
        repeats = [node for node in nodes if isinstance(node, Repeat)]
        choices = [node for node in layout.nodes if isinstance(node, Choice)]
        self._branch = {
            slot: (it, tag) for it in choices for tag, some in it.branches.items() for slot in some
        }
        self._holder = {slot: repeat for repeat in repeats for slot in _own_slots(repeat)}
        self.counting = {count.slot for count in layout.counts} | {slot for tie in ties for slot in tie}
        self.case_counts = {it.count.slot for it in repeats if it.count and _holds_cases(it, layout)}
        self._ties = set(map(frozenset, ties))
        self.bounds: dict[Slot, list[Bound]] = {}
        for slot in slots:
            self.bounds[slot] = self._bounds(slot) if slot.numeric else []
        self.sizes = self.counting | {it.other for slot in slots for it in self._ceilings(slot)}
        tags = {choice.tag for choice in choices}
        self.numbers = {
            slot: Numbers(
                self._values(slot), slot in self.sizes, self._in_list(slot), bool(self._ceilings(slot))
            )
            for slot in slots
            if slot.numeric
        }
        for slot in self.numbers.keys() & self.case_counts:
            self.numbers[slot].floor = 1
        if all(it.highest <= 1 for it in self.numbers.values()):  # Flags, of which some were never seen set.
            flags = [it for slot, it in self.numbers.items() if slot not in self.sizes]
            for numbers in flags:
                numbers.floor, numbers.ceiling = (
                    min(it.lowest for it in flags),
                    max(it.highest for it in flags),
                )
        self.markers = {repeat: found for repeat in repeats if (found := self._markers(repeat))}
        self.words = {
            slot: Words(
                [scope[slot] for scope in self._seen[slot]],
                counted=bool(slot.length),
                is_tag=slot in tags,
                placed=self.markers.get(self._holder.get(slot), ""),  # type: ignore[arg-type]
            )
            for slot in slots
            if not slot.numeric
        }
        self.lengths = {repeat: [len(scope[repeat]) for scope in self._seen[repeat]] for repeat in repeats}
        self.patterns = {repeat: list(self._patterns(repeat)) for repeat in repeats}

    @property
    def breakable(self) -> list[Hashable]:
        """A slot stands for its range."""
        ranges = [slot for slot, numbers in self.numbers.items() if not numbers.closed]
        bounds = [it for some in self.bounds.values() for it in some if it.sign != "=="]
        return [*ranges, *bounds, *(it for some in self.patterns.values() for it in some)]

    def broken(self, sample: Record) -> set[Hashable]:
        found: set[Hashable] = set()
        for record, scope in scopes(sample):
            for node, value in record.items():
                if node in self.numbers:
                    found.update(it for it in self.bounds[node] if not it.holds(int(value), scope))
                    if not self.numbers[node].admits(int(value)):
                        found.add(node)
                found.update(it for it in self.patterns.get(node, ()) if not it.holds(value, scope))
        return found

    def _values(self, slot: Slot) -> list[int]:
        return [int(scope[slot]) for scope in self._seen[slot]]

    def is_item(self, slot: Slot) -> bool:
        """Whether it is in a list or a table, and not among the numbers at the head of a case."""
        holder = self._holder.get(slot)
        return holder is not None and Layout(holder.body).nodes.count(BREAK) <= 1

    def _in_list(self, slot: Slot) -> bool:
        return slot in self._holder and BREAK not in self._holder[slot].body

    def _ceilings(self, slot: Slot) -> list[Bound]:
        """Numbers outside its list that it never exceeds, as nodes never exceed the number of nodes."""
        outer = [it for it in self.bounds[slot] if self._holder.get(it.other) is not self._holder.get(slot)]
        return [it for it in outer if it.sign in ("<", "<=")]

    def _pairs(self, slot: Slot, other: Slot) -> list[tuple[int, int]]:
        return [(int(scope[slot]), int(scope[other])) for scope in self._seen[slot]]

    def _bounds(self, slot: Slot) -> list[Bound]:
        seen, holder = self._seen[slot], self._holder.get(slot)
        earlier = [
            other
            for other in takewhile(lambda node: node is not slot, seen[0])
            if other in self.bounds and other.numeric and other not in self.case_counts
            if self._branch.get(other) in (None, self._branch.get(slot))
            and not all({*pair} <= {0, 1} for pair in self._pairs(slot, other))
        ][-_NEAREST_NUMBERS:]
        peers = [other for other in earlier if self._holder.get(other) is holder]
        bounds = []
        if self.is_item(slot):
            bounds = self._limits(slot, [other for other in earlier if other not in peers])
        # The ends of an edge or a range stand side by side, and among many numbers most orders are chance.
        if self.is_item(slot) or len(peers) > _FEW_PEERS:
            peers = [it for it in peers[:-1] if it in self.counting and not self.is_item(slot)] + peers[-1:]
        limits = {it.other for it in bounds}
        for other in peers:
            if sign := self._sign(slot, other, any(it.other in limits for it in self._ceilings(other))):
                bounds.append(Bound(slot, sign, other))
        return bounds

    def _limits(self, slot: Slot, others: list[Slot]) -> list[Bound]:
        found: list[Bound] = []
        doubled: list[Bound] = []
        values, own = self._values(slot), self._holder[slot].count
        for other in others if min(values) >= 0 else ():
            pairs = self._pairs(slot, other)
            room = min(limit - value for value, limit in pairs)
            is_telling = len(pairs) >= _INDICES_ENOUGH
            if own == Count(other):  # Items are often below their number by chance.
                is_limit = room == 0 and is_telling and not found
            else:
                is_near = any(_NEAR * value >= limit for value, limit in pairs)
                is_limit = room >= 0 and (is_near or (other in self.counting and not are_codes(values)))
            if is_limit:
                found.append(Bound(slot, "<" if room > 0 == min(pairs)[0] else "<=", other))
            elif is_telling and own and own.slot is other and min(2 * b - a for a, b in pairs) == 0:
                doubled.append(Bound(slot, "<=", other, 2))
        return found or doubled[:1]

    def _sign(self, slot: Slot, other: Slot, are_ends: bool) -> str:
        pairs = self._pairs(slot, other)
        signs = {(value > limit) - (value < limit) for value, limit in pairs}
        if signs == {0}:
            return "==" if frozenset((slot, other)) in self._ties or len(set(pairs)) > 1 else ""
        unequal = 0 not in signs and (are_ends or len(pairs) >= _NEVER_EQUAL_ENOUGH)
        if {-1, 1} <= signs:
            return "!=" if unequal and are_ends else ""
        near = sum(_NEAR * min(pair) >= max(pair) for pair in pairs)
        if self.is_item(slot):
            is_telling = are_ends or 2 * near >= len(pairs) >= _INDICES_ENOUGH
        else:
            is_telling = near > 0 or (other if -1 in signs else slot) in self.counting
        return ("<" if -1 in signs else ">") + ("" if unequal else "=") if is_telling else ""

    def _markers(self, repeat: Repeat) -> str:
        if len(repeat.body) != 2 or not repeat.slots or repeat.slots[0].numeric:
            return ""
        grids = ["".join(row[repeat.slots[0]] for row in scope[repeat]) for scope in self._seen[repeat]]
        return markers_in(grids) if any(cell in grids[0] for cell in ".#*") else ""

    def _patterns(self, repeat: Repeat) -> Iterator[Pattern]:
        def always(pattern: Pattern) -> bool:
            return all(pattern.holds(scope[repeat], scope) for scope in self._seen[repeat])

        slots = [
            slot for slot in repeat.slots if slot.numeric and self.is_item(slot) and slot in self.numbers
        ]
        for slot in slots:
            ascending, distinct = (Pattern(name, repeat, (slot,)) for name in ("sorted", "distinct"))
            lists = self._telling_lists(distinct)
            is_sorted = always(ascending) and _chance_of_order(lists) < _SORTED_BY_CHANCE
            bar = _DISTINCT_INDICES_BY_CHANCE if self._ceilings(slot) else _DISTINCT_BY_CHANCE
            if is_sorted and slot is slots[0]:
                yield ascending
            if always(distinct) and (is_sorted or _chance_of_distinct(lists) < bar):
                yield distinct
            parents = Pattern("parents", repeat, (slot,))
            if repeat.count and repeat.count.form == "n - 1" and len(slots) == 1 and always(parents):
                yield parents
        for ends in pairwise(slots):
            limits = Counter(it.other for end in ends for it in self._ceilings(end))
            if shared := [limit for limit, count in limits.items() if count == len(ends)]:
                graphs = (Pattern("connected", repeat, ends, limit) for limit in shared)
                yield from list(filter(always, graphs))[:1]
                yield from filter(always, [Pattern("no repeats", repeat, ends)])
                paired = Pattern("distinct", repeat, ends)
                if always(paired) and _chance_of_distinct(self._telling_lists(paired)) < _DISTINCT_BY_CHANCE:
                    yield paired
                return

    def _telling_lists(self, pattern: Pattern) -> list[list[int]]:
        """`1 2 3` is what people write when any list will do."""
        lists = [
            [it for row in pattern.rows(s[pattern.repeat]) for it in row] for s in self._seen[pattern.repeat]
        ]
        return [values for values in lists if values != list(range(1, len(values) + 1))]


def _holds_cases(repeat: Repeat, layout: Layout) -> bool:
    """Whether the input is a number, and then that many cases of several lines each."""
    inside = Layout(repeat.body)
    is_all = layout.body[2:] == [repeat] and all(count.slot is not layout.body[0] for count in inside.counts)
    return is_all and inside.nodes.count(BREAK) > 1


def _own_slots(repeat: Repeat) -> Iterator[Slot]:
    yield from repeat.slots
    for node in repeat.body:
        if isinstance(node, Choice):
            yield from (
                slot for branch in node.branches.values() for slot in branch if isinstance(slot, Slot)
            )


def _chance_of_order(lists: list[list[int]]) -> float:
    return math.exp(-sum(math.lgamma(len(set(values)) + 1) for values in lists))


def _chance_of_distinct(lists: list[list[int]]) -> float:
    spans = [max(values) - min(1, *values) + 1 for values in lists]
    return math.prod(
        1 - at / span for values, span in zip(lists, spans, strict=True) for at in range(len(values))
    )
