"""Draws one standard input that fits a layout and keeps the samples' habits."""

from bisect import bisect_left, bisect_right
from collections.abc import Hashable, Sequence, Set
from random import Random
from typing import NamedTuple

from behavsel_cli.inputs.making.stdin.habits import Habits, Pattern, joins
from behavsel_cli.inputs.making.stdin.layout import ROW, MisfitError, Node, Record, Repeat, Slot, chosen
from behavsel_cli.inputs.making.stdin.tokens import with_markers

# One of each is drawn for an input. Small values collide, which finds most faults, and run quickly.
_LARGEST_SIZES = (3, 4, 5, 5, 6, 8, 8, 12, 20)
_REACHES = (2, 4, 9, 9, 30, 100, 1000, None)
_FROM_FLOOR = 0.5  # Share of inputs whose numbers may be lower than any that the samples show.
_SIZES_FROM_FLOOR = 0.15
_AT_THE_TOP = 0.05  # Share of inputs that are long and have large numbers throughout, as sums overflow on.
_MOST_CASES = 3
_AT_AN_END, _REMEMBERED = 0.1, 0.2  # Shares of numbers: at an end of their range, or beside a known one.
_ROW_TRIES = 60  # The last item of a permutation of 20 is found once in 20 tries.
_MOST_TOKENS = 1000
_BEYOND = (2, 10, 1000, 10**6)  # Factors by which a strange number passes the samples' largest.


class Constants(NamedTuple):
    """What the programs mention: the thresholds and special words of the task. Both are sorted."""

    numbers: Sequence[int] = ()
    words: Sequence[str] = ()


_NO_CONSTANTS = Constants()


class Drawing:
    """Keeps the tokens of a `model` where they still fit, so it also mends an input that was edited."""

    def __init__(
        self,
        habits: Habits,
        rng: Random,
        ignored: Set[Hashable] = frozenset(),
        constants: Constants = _NO_CONSTANTS,
    ) -> None:
        self._habits, self._rng, self._ignored, self._constants = habits, rng, ignored, constants
        self.largest, self.reach = rng.choice(_LARGEST_SIZES), rng.choice(_REACHES)
        self._from_floor = rng.random() < _FROM_FLOOR
        self.sizes_from_floor = rng.random() < _SIZES_FROM_FLOOR
        self._at_the_top = constants is not _NO_CONSTANTS and rng.random() < _AT_THE_TOP
        if self._at_the_top:
            self.largest = max(_LARGEST_SIZES)
        self._alphabets = {slot: words.alphabet(rng) for slot, words in habits.words.items()}
        self._room = _MOST_TOKENS
        self._drawn: list[int] = []

    def draw(self, model: Record | None = None) -> Record | None:
        """None if the sizes that it drew leave no way to keep the habits."""
        try:
            record = self._record(self._habits.layout.body, {}, model or {})
        except MisfitError:
            return None
        return record if self._habits.broken(record) <= self._ignored else None

    def _record(self, body: Sequence[Node], outer: Record, model: Record) -> Record:
        record: Record = {}
        scope = dict(outer)
        for node in chosen(body, record):
            if isinstance(node, Repeat):
                record[node] = self._rounds(node, scope, model.get(node))
            elif isinstance(node, Slot):
                draw = self._number if node.numeric else self._word
                record[node] = scope[node] = draw(node, scope, model.get(node))
        return record

    def _rounds(self, repeat: Repeat, scope: Record, model: list[Record] | None) -> list[Record]:
        rng, habits = self._rng, self._habits
        if repeat.count:
            count = repeat.count.within(scope)
        elif model is None:
            count = rng.randint(min(2, *habits.lengths[repeat]) or 1, self.largest)
        else:
            count = len(model)
        self._room -= max(0, count - len(model or ()))
        if count < 0 or self._room < 0:
            raise MisfitError
        patterns = [it for it in habits.patterns[repeat] if it not in self._ignored]
        # An edited list is checked as a whole at the end: row by row, a long one would take too long.
        checked = [it for it in patterns if it.name != "sorted"] if count <= _MOST_TOKENS else []
        rounds: list[Record] = []
        for row in range(count):
            like = model[row] if model and row < len(model) else {}
            for attempt in range(_ROW_TRIES):
                record = self._record(repeat.body, {**scope, ROW: row}, {} if attempt else like)
                if all(_may_hold(it, [*rounds, record], count, scope) for it in checked):
                    break
            else:
                raise MisfitError
            rounds.append(record)
        for pattern in patterns:
            if pattern.name == "sorted":
                rounds.sort(key=lambda record: int(record[pattern.slots[0]]))
        if markers := habits.markers.get(repeat):
            self._place(markers, repeat.slots[0], rounds)
        return rounds

    def _place(self, markers: str, slot: Slot, rounds: list[Record]) -> None:
        rows = [record[slot] for record in rounds]
        if not any(marker in row for row in rows for marker in markers):
            rows = with_markers(rows, markers, self._rng)
        if sorted(cell for row in rows for cell in row if cell in markers) != sorted(markers):
            raise MisfitError
        for record, row in zip(rounds, rows, strict=True):
            record[slot] = row

    def _word(self, slot: Slot, scope: Record, model: str | None) -> str:
        words = self._habits.words[slot]
        length = slot.length.within(scope) if slot.length else None
        if model and length in (None, len(model)) and words.admits(model):
            return model
        if length is not None and not 0 < length <= _MOST_TOKENS:
            raise MisfitError
        if self._rng.random() < _REMEMBERED and not self._habits.markers:
            named = [it for it in self._constants.words if length in (None, len(it)) and words.resembles(it)]
            if named:
                return self._rng.choice(named)
        word = words.draw(self._rng, self._alphabets[slot], length, self.largest)
        if length not in (None, len(word)):
            raise MisfitError
        return word

    def _number(self, slot: Slot, scope: Record, model: str | None) -> str:
        numbers = self._habits.numbers[slot]
        bounds = [it for it in self._habits.bounds[slot] if it not in self._ignored]
        is_free = slot in self._ignored
        if (
            model
            and (is_free or numbers.admits(int(model)))
            and all(it.holds(int(model), scope) for it in bounds)
        ):
            return model
        limits = [(it.sign, it.scale * int(scope[it.other])) for it in bounds]
        lows = [limit + 1 if sign == ">" else limit for sign, limit in limits if sign in (">", ">=", "==")]
        highs = [limit - 1 if sign == "<" else limit for sign, limit in limits if sign in ("<", "<=", "==")]
        floor, ceiling = self._beyond(slot) if is_free else (numbers.floor, numbers.ceiling)
        low, high = max([floor, *lows]), min(highs if ceiling is None else [ceiling, *highs], default=None)
        if high is None:
            high = max(numbers.highest, low + self.largest)
        if low > high:
            raise MisfitError
        for _ in range(_ROW_TRIES):
            value = (
                self._size(slot, low, high) if slot in self._habits.sizes else self._value(slot, low, high)
            )
            if ("!=", value) not in limits:
                self._drawn.append(value)
                return str(value)
        raise MisfitError

    def _beyond(self, slot: Slot) -> tuple[int, int]:
        """A range that passes the samples' at one end. No count is negative, and few numbers are."""
        numbers = self._habits.numbers[slot]
        top = numbers.ceiling or numbers.highest
        if numbers.floor > 0 and (numbers.ceiling is None or self._rng.random() < 0.5):
            self.sizes_from_floor = True
            return numbers.floor - 1, top if self._habits.is_item(slot) else numbers.floor - 1
        self.reach, self.largest = None, max(_LARGEST_SIZES)
        return numbers.floor, top * self._rng.choice(_BEYOND)

    def _size(self, slot: Slot, low: int, high: int) -> int:
        largest = _MOST_CASES if slot in self._habits.case_counts else self.largest
        if not self.sizes_from_floor and slot not in self._habits.case_counts:
            low = max(low, min(self._habits.numbers[slot].lowest, high, largest + 1))
        if self._at_the_top:
            return max(low, min(high, largest))
        if low == 0 < high and self._rng.random() > _AT_AN_END:
            low = 1
        return self._rng.randint(low, max(low, min(high, largest), min(high, low + 2)))

    def _value(self, slot: Slot, low: int, high: int) -> int:
        rng, numbers = self._rng, self._habits.numbers[slot]
        if numbers.closed and slot not in self._ignored and rng.random() < 0.5:
            return min(high, max(low, rng.choice(numbers.seen)))
        if numbers.ceiling is None:
            return rng.randint(low, high)
        if self._at_the_top:
            return rng.randint(high - (high - low) // 4, high)
        if (
            not self._from_floor
            and slot not in self._ignored
            and low <= numbers.lowest < numbers.highest <= high
        ):
            low, high = numbers.lowest, numbers.highest
        chance = rng.random()
        if chance < _REMEMBERED:
            named = self._constants.numbers
            in_range = named[bisect_left(named, low) : bisect_right(named, high)]
            known = rng.choice(rng.choice([it for it in (numbers.seen, in_range, self._drawn) if it]))
            if low <= (near := known + rng.choice((-1, 0, 0, 1))) <= high:
                return near
        reach = self.reach or round((high - low + 1) ** rng.uniform(0.5, 1))
        centre = min(max(low, 0), high)
        if self.reach:
            low, high = max(low, centre - reach), min(high, centre + reach)
        if chance > 1 - _AT_AN_END:
            return rng.choice((low, high))
        return rng.randint(max(low, centre - reach), min(high, centre + reach))


def _may_hold(pattern: Pattern, rounds: list[Record], count: int, scope: Record) -> bool:
    """Whether the rows that are still to come could make it hold."""
    if pattern.nodes is None:
        return pattern.holds(rounds, scope)
    return joins(pattern.rows(rounds)) + count - len(rounds) >= int(scope[pattern.nodes]) - 1
