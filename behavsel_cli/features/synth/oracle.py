"""Who answers a sketch's inputs, and whether a fill agrees."""

from collections.abc import Callable, Sequence
from copy import deepcopy
from typing import Any

from behavsel_cli.behaviour.closeness import with_scale
from behavsel_cli.behaviour.difference import difference_kind
from behavsel_cli.behaviour.effects import as_compared, as_effects, returns_only_none
from behavsel_cli.behaviour.expectations import meets
from behavsel_cli.child.calling.raising import is_deliberate
from behavsel_cli.child.encoding.encode import encode, settle
from behavsel_cli.features.synth.records import Answered, Miss
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Failure, Kind, Outcome, Row
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import shorten
from behavsel_cli.sandbox.decode import decode
from behavsel_cli.tasks.reference import as_example

RunReference = Callable[[Sequence[Case]], Row]
_RESIDUE = Outcome(Kind.VALUE, 1e-300)


class Oracle:
    """The table answers first, and the reference answers the rest."""

    def __init__(self, table: dict[str, Case], reference: RunReference | None, sameness: Sameness) -> None:
        self._table, self._reference, self.sameness = table, reference, sameness
        self._in_place: bool | None = None
        self.first_failure = ""

    def ask(self, inputs: Sequence[Case]) -> list[Answered]:
        """Leaves out the inputs that nobody answers."""
        calls = [Case(item.call) for item in inputs]
        rows = {call: self._table.get(call.identity) for call in calls}
        cases = {call: Answered(call, row.examples) for call, row in rows.items() if row and row.examples}
        cases |= self._ask_reference([call for call in calls if call not in cases])
        return [cases[call] for call in calls if call in cases]

    def _ask_reference(self, calls: list[Case]) -> dict[Case, Answered]:
        if not self._reference or not calls:
            return {}
        row = self._reference(calls)
        failures = (shorten(outcome.failure.summary, 200) for outcome in row if outcome.failure)
        self.first_failure = self.first_failure or next(failures, "")
        if self._in_place is None:  # Decided once: a few later calls may all happen to give None.
            self._in_place = returns_only_none(row)
        return {
            call: Answered(call, (example,), outcome, self._in_place)
            for call, outcome in zip(calls, as_compared(row, calls) if self._in_place else row, strict=True)
            if (example := as_example(outcome))
        }

    def set_scale(self, cases: Sequence[Answered]) -> None:
        """Any fill may leave a residue for a zero. The oracle's answers alone say how small that is."""
        answers = [Outcome(Kind.VALUE, answer.value) for case in cases for answer in case.answers]
        self.sameness = with_scale(self.sameness, [[_RESIDUE, *answers]])

    def judge(self, case: Answered, outcome: Outcome) -> Miss | None:
        got = as_effects(outcome) if case.in_place and outcome.value is None else outcome
        if case.reference:
            agrees = difference_kind(case.input, case.reference, got, self.sameness) is None
        else:
            agrees = all(meets(got, answer, self.sameness) for answer in case.answers)
        return None if agrees else Miss(case, got)


def call_here(function: Callable[..., Any], cases: Sequence[Case]) -> Row:
    """The caller's own function, which is trusted, and so runs in this process with no limits."""
    return [_outcome_of(function, case.call.args, case.call.kwargs) for case in cases]


def _outcome_of(function: Callable[..., Any], *given: Any) -> Outcome:
    args, kwargs = deepcopy(given)
    before = encode([*args, *kwargs.values()])
    try:
        result = encode(settle(function(*args, **kwargs)))
    except Exception as error:
        names = tuple(kind.__name__ for kind in type(error).__mro__)
        return Outcome(Kind.ERROR, failure=Failure(names, str(error), deliberate=is_deliberate(error)))
    after = encode([*args, *kwargs.values()])
    return Outcome(Kind.VALUE, _read(result), changed_args=None if after == before else _read(after))


def _read(encoded: str) -> Any:
    return decode(encoded.encode("utf-8", "surrogatepass")).value
