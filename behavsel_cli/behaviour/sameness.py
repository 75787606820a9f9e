"""Which outcomes count as the same."""

import math
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from itertools import count
from typing import Any

from behavsel_cli.behaviour.flatten import Flat, UnreadableError, flatten, trimmed
from behavsel_cli.model.clusters import ALONE
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Text

EXPECTED_ZERO_ATOL = 1e-12
_STRIDE = 512
_WHOLE = frozenset({bool, int})
_OWN_KEY = frozenset({bool, int, str, type(None)})


def close(first: Any, second: Any, rtol: float, atol: float) -> bool:
    """Two exact numbers (integers, fractions, decimals) agree only if equal. NaN agrees with NaN."""
    if first == second or (first != first and second != second):
        return True
    if type(first) is not float and type(second) is not float:
        return False
    try:
        return math.isclose(first, second, rel_tol=rtol, abs_tol=atol)
    except OverflowError:
        return False


def same_values(
    got: Any, expected: Any, sameness: Sameness, strict: bool = False, stated: bool = False
) -> bool:
    """`stated` means that a person wrote `expected`, so that a 0 in it allows for rounding."""
    try:
        ours = flatten(got, strict, sameness.unordered)
        theirs = flatten(expected, strict, sameness.unordered)
    except UnreadableError:
        return False
    if ours.shape != theirs.shape:
        return False
    at_zero = max(sameness.atol, EXPECTED_ZERO_ATOL) if stated else sameness.atol
    return ours.numbers == theirs.numbers or all(
        close(number, target, sameness.rtol, sameness.atol if target else at_zero)
        for number, target in zip(ours.numbers, theirs.numbers, strict=True)
    )


def same_outcomes(first: Outcome, second: Outcome, sameness: Sameness) -> bool:
    answers = Answers(sameness.unordered).of_column((first, second), sameness)
    return answers[first] == answers[second] != ALONE


class Answers:
    """Numbers outcomes so that, within a column, the same number means the same result.

    Closeness is not transitive, so it cannot be a hash. A column with floats has its distinct values
    grouped in ascending order, which makes the groups independent of the order of the programs.
    """

    def __init__(self, unordered: bool) -> None:
        self._unordered = unordered
        self._fresh = count()
        self._by_key: defaultdict[Hashable, int] = defaultdict(self._fresh.__next__)
        self._by_outcome: dict[Outcome, int] = {}
        self._inexact: set[Outcome] = set()

    def of_column(self, outcomes: Iterable[Outcome], sameness: Sameness) -> dict[Outcome, int]:
        distinct = dict.fromkeys(outcomes)
        known = self._by_outcome
        for outcome in distinct:
            if outcome not in known:
                known[outcome] = self._exact_answer(outcome)
        if len(distinct) == 1 or self._inexact.isdisjoint(distinct):
            return known
        answers = {outcome: known[outcome] for outcome in distinct}
        by_shape = defaultdict(list)
        for outcome in distinct:
            if outcome.kind is Kind.VALUE and answers[outcome] != ALONE:
                flat = flatten(outcome.value, unordered=self._unordered)
                by_shape[flat.shape].append((outcome, flat))
        for members in by_shape.values():
            for group in _split_by_numbers(members, sameness):
                answers.update(dict.fromkeys(group, next(self._fresh)))
        return answers

    def _exact_answer(self, outcome: Outcome) -> int:
        value = outcome.value
        if outcome.failure:
            unknown = outcome.kind is Kind.UNKNOWN
            return ALONE if unknown else self._by_key[outcome.kind, outcome.failure.names[0], None]
        if type(value) in _OWN_KEY:
            return self._by_key[value]
        if type(value) is Text and not any(mark in value.text for mark in (".", "e", "E", "-0")):
            return self._by_key[Text, trimmed(value.text)]
        try:
            flat = flatten(value, unordered=self._unordered)
        except UnreadableError:
            return ALONE
        if flat.shape[0] in "#sNX" or not _WHOLE.issuperset(map(type, flat.numbers)):
            self._inexact.add(outcome)  # It may equal a value that took one of the short cuts above.
            return next(self._fresh)
        return self._by_key[flat.shape, tuple(flat.numbers)]


def _split_by_numbers(members: list[tuple[Outcome, Flat]], sameness: Sameness) -> list[list[Outcome]]:
    """Splits on the first number, then each part on the second, and so on."""
    groups = []
    waiting = [(members, 0)]
    while waiting:
        part, position = waiting.pop()
        lead = part[0][1].numbers
        while position < len(lead) and len(part) > 1:
            stop = position + _STRIDE
            if position % _STRIDE == 0 and all(
                _plainly_agree(lead[position:stop], flat.numbers[position:stop], sameness)
                for _, flat in part[1:]
            ):
                position = stop
                continue
            values = [flat.numbers[position] for _, flat in part]
            position += 1
            if values.count(values[0]) < len(values) and len(runs := _close_runs(values, sameness)) > 1:
                waiting += [([part[member] for member in run], position) for run in runs]
                break
        else:
            groups.append([outcome for outcome, _ in part])
    return groups


def _plainly_agree(lead: Sequence[Any], other: Sequence[Any], sameness: Sameness) -> bool:
    """A quick test for long vectors. Floats within a third of the tolerance of one lead are all close."""
    if lead == other or (type(lead) is not type(other) and list(lead) == list(other)):
        return True
    near = partial(math.isclose, rel_tol=min(sameness.rtol, 0.5) / 3, abs_tol=sameness.atol / 3)
    return len(lead) > 8 and _only_floats(lead) and _only_floats(other) and all(map(near, lead, other))


def _only_floats(numbers: Sequence[Any]) -> bool:
    return {float} == set(
        map(type, numbers if type(numbers) is list else numbers[:1])
    )  # Packed ones are alike.


def _close_runs(values: list[Any], sameness: Sameness) -> list[list[int]]:
    """Each run's values are close to its smallest, and at most one of them is exact."""
    runs: list[list[int]] = []
    exact_values = {value: value for value in values if type(value) is not float}
    smallest = exact = None
    for position in sorted((at for at, value in enumerate(values) if value == value), key=values.__getitem__):
        value = values[position]
        clashes = exact is not None and value in exact_values and value != exact
        repeats = runs and value == values[runs[-1][-1]]
        if not repeats and (not runs or clashes or not close(smallest, value, sameness.rtol, sameness.atol)):
            runs.append([])
            smallest, exact = value, None
        runs[-1].append(position)
        exact = exact_values.get(value, exact)
    not_numbers = [position for position, value in enumerate(values) if value != value]
    return [*runs, not_numbers] if not_numbers else runs
