"""Which outcomes count as the same."""

import math
import re
from array import array
from collections import defaultdict
from collections.abc import Hashable, Iterable, Sequence
from functools import partial
from itertools import count
from typing import Any

from behavsel_cli.behaviour.closeness import ROUNDING, close
from behavsel_cli.behaviour.flatten import PRINTED, Flat, UnreadableError, flatten, tokens_of, trimmed
from behavsel_cli.model.calls import Call
from behavsel_cli.model.clusters import ALONE
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Checker, Same, Sameness
from behavsel_cli.model.values import Effects, Text, render

_STRIDE = 512  # Numbers that are tried as one block, before they are tried one by one.
_WHOLE = frozenset({bool, int})
_OWN_KEY = frozenset({bool, int, str, type(None)})
_MAY_HOLD_DECIMALS = re.compile(r"\d[.eE]|\.\d|-0")


def same_values(got: Any, expected: Any, sameness: Sameness, written: bool = False) -> bool:
    """`written` means that a person wrote `expected`, so that a 0 in it allows for rounding."""
    try:
        ours, theirs = (flatten(value, sameness.same, sameness.unordered) for value in (got, expected))
    except UnreadableError:
        return False
    if ours.shape != theirs.shape:
        return False
    printed = ours.shape.startswith(PRINTED)
    return ours.numbers == theirs.numbers or all(
        close(number, target, sameness, printed)
        or (written and not target and type(number) is float and abs(number) <= ROUNDING)
        for number, target in zip(ours.numbers, theirs.numbers, strict=True)
    )


def same_outcomes(first: Outcome, second: Outcome, sameness: Sameness, call: Call | None = None) -> bool:
    answers = Answers().of_column((first, second), sameness, call)
    return answers[first] == answers[second] != ALONE


def observed(outcome: Outcome, same: Same) -> Any:
    """The value, with those of the call's effects that count."""
    printed = outcome.printed if same is Same.STRICT else ""
    if same is Same.LOOSE or (outcome.changed_args is None and not printed):
        return outcome.value
    return Effects(outcome.changed_args, printed, outcome.value)


class Answers:
    """Numbers outcomes so that, within a column, the same number means the same result.

    Closeness is not transitive, so it cannot be a hash. A column with floats has its distinct values
    grouped in ascending order, which makes the groups independent of the order of the programs.
    All the columns must have one `same` and `unordered`.
    """

    def __init__(self) -> None:
        self._fresh = count()
        self._by_key: defaultdict[Hashable, int] = defaultdict(self._fresh.__next__)
        self._by_outcome: dict[Outcome, int] = {}
        self._inexact: set[Outcome] = set()

    def of_column(
        self, outcomes: Iterable[Outcome], sameness: Sameness, call: Call | None = None
    ) -> dict[Outcome, int]:
        """A checker is asked only if it is known what the `call` was."""
        distinct = dict.fromkeys(outcomes)
        answers = self._by_outcome
        for outcome in distinct:
            if outcome not in answers:
                answers[outcome] = self._exact_answer(outcome, sameness)
        if len(distinct) > 1 and not self._inexact.isdisjoint(distinct):
            answers = self._with_tolerance({outcome: answers[outcome] for outcome in distinct}, sameness)
        if len(distinct) > 1 and sameness.checker and call:
            return _joined_by({outcome: answers[outcome] for outcome in distinct}, sameness.checker, call)
        return answers

    def _with_tolerance(self, answers: dict[Outcome, int], sameness: Sameness) -> dict[Outcome, int]:
        by_shape = defaultdict(list)
        for outcome, answer in answers.items():
            if outcome.kind is Kind.VALUE and answer != ALONE:
                flat = flatten(observed(outcome, sameness.same), sameness.same, sameness.unordered)
                by_shape[flat.shape].append((outcome, flat))
        for members in by_shape.values():
            for group in _split_by_numbers(members, sameness):
                answers.update(dict.fromkeys(group, next(self._fresh)))
        return answers

    def _exact_answer(self, outcome: Outcome, sameness: Sameness) -> int:
        if outcome.failure:
            unknown = outcome.kind is Kind.UNKNOWN
            return ALONE if unknown else self._by_key[outcome.kind, outcome.failure.names[0], None]
        value, strict = observed(outcome, sameness.same), sameness.same is Same.STRICT
        if type(value) in _OWN_KEY:
            return self._by_key[repr(type(value)), value, None] if strict else self._by_key[value]
        is_loose = sameness.same is Same.LOOSE and not sameness.unordered
        if is_loose and type(value) in (list, tuple) and _OWN_KEY.issuperset(map(type, value)):
            return self._by_key[list, tuple(value)]
        if type(value) is Text and (strict or not _MAY_HOLD_DECIMALS.search(value.text)):
            return self._by_key[Text, trimmed(value.text) if strict else tokens_of(value.text)]
        try:
            flat = flatten(value, sameness.same, sameness.unordered)
        except UnreadableError:
            return ALONE
        if not flat.plain or flat.shape == "#" or not _WHOLE.issuperset(map(type, flat.numbers)):
            self._inexact.add(outcome)  # It may equal a value that took one of the short cuts above.
            return next(self._fresh)
        return self._by_key[flat.shape, tuple(flat.numbers)]


def _joined_by(answers: dict[Outcome, int], checker: Checker, call: Call) -> dict[Outcome, int]:
    """Values agree if each is as good as the other. Sorted, so that the programs' order can't matter."""
    values = {answer: it.value for it, answer in answers.items() if not it.failure and answer != ALONE}
    waiting = sorted(values, key=lambda answer: render(values[answer], 1000))
    joined: dict[int, int] = {}
    while len(waiting) > 1:
        lead, *rest = waiting
        there = checker([(call, values[lead], values[other]) for other in rest])
        as_good = [other for other, accepted in zip(rest, there, strict=True) if accepted]
        back = checker([(call, values[other], values[lead]) for other in as_good]) if as_good else []
        joined |= {other: lead for other, accepted in zip(as_good, back, strict=True) if accepted}
        waiting = [other for other in rest if other not in joined]
    return {outcome: joined.get(answer, answer) for outcome, answer in answers.items()}


def _split_by_numbers(members: list[tuple[Outcome, Flat]], sameness: Sameness) -> list[list[Outcome]]:
    """Splits on the first number, then each part on the second, and so on."""
    groups, printed = [], members[0][1].shape.startswith(PRINTED)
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
            if (
                values.count(values[0]) < len(values)
                and len(runs := _close_runs(values, sameness, printed)) > 1
            ):
                waiting += [([part[member] for member in run], position) for run in runs]
                break
        else:
            groups.append([outcome for outcome, _ in part])
    return groups


def _plainly_agree(lead: Sequence[Any], other: Sequence[Any], sameness: Sameness) -> bool:
    """A quick test for long vectors. Floats within a third of the tolerance of one lead are all close."""
    if type(lead) is array is type(other) and lead.typecode == other.typecode and bytes(lead) == bytes(other):
        return True
    if lead == other or (type(lead) is not type(other) and list(lead) == list(other)):
        return True
    rtol = min(sameness.rtol, 0.5 if sameness.stated else ROUNDING)
    near = partial(math.isclose, rel_tol=rtol / 3, abs_tol=sameness.atol / 3)
    return len(lead) > 8 and _only_floats(lead) and _only_floats(other) and all(map(near, lead, other))


def _only_floats(numbers: Sequence[Any]) -> bool:
    return {float} == set(
        map(type, numbers if type(numbers) is list else numbers[:1])
    )  # Packed ones are alike.


def _close_runs(values: list[Any], sameness: Sameness, printed: bool) -> list[list[int]]:
    """Each run's values are close to its smallest, and at most one of them is exact."""
    runs: list[list[int]] = []
    exact_values = {value: value for value in values if type(value) is not float}
    smallest = exact = None
    for position in sorted((at for at, value in enumerate(values) if value == value), key=values.__getitem__):
        value = values[position]
        clashes = exact is not None and value in exact_values and value != exact
        repeats = runs and value == values[runs[-1][-1]]
        if not repeats and (not runs or clashes or not close(smallest, value, sameness, printed)):
            runs.append([])
            smallest, exact = value, None
        runs[-1].append(position)
        exact = exact_values.get(value, exact)
    not_numbers = [position for position, value in enumerate(values) if value != value]
    return [*runs, not_numbers] if not_numbers else runs
