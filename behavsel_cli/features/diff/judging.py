"""Says whether a candidate's outcome departs from the reference's, or from an example."""

from collections.abc import Sequence
from dataclasses import replace

from behavsel_cli.behaviour.closeness import with_scale
from behavsel_cli.behaviour.difference import Difference, contrast, undecided
from behavsel_cli.behaviour.effects import as_effects
from behavsel_cli.behaviour.expectations import meets
from behavsel_cli.behaviour.sameness import observed
from behavsel_cli.features.diff.records import Counterexample
from behavsel_cli.inputs.making.maker import FAR
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.sameness import Same, Sameness
from behavsel_cli.tasks.reference import is_answer

_SCALARS = {int, bool, str, float, type(None)}
_OUT_OF_ROOM = {"Timeout", "MemoryError", "RecursionError"}


class Judge:
    def __init__(self, sameness: Sameness) -> None:
        self._sameness = sameness
        self._answers: Row = []  # The reference's so far. They give the scale of a residue around zero.
        self._in_place = True  # The reference has only ever returned None.

    def learn(self, expected: Row) -> None:
        self._answers += expected
        self._in_place = self._in_place and all(outcome.value is None for outcome in expected)

    def is_answer(self, expected: Outcome) -> bool:
        """`--same loose` compares values alone, so there any error marks an invalid input."""
        return is_answer(expected) and not (expected.failure and self._sameness.same is Same.LOOSE)

    def is_compared(self, case: Case, expected: Outcome, got: Outcome) -> bool:
        """Far beyond the seeds, running out of time or room shows only that the input is too heavy."""
        if case.strangeness >= FAR and ran_out(got):
            return False
        return not undecided(expected, got, self._sameness)

    def differences(self, cases: Sequence[Case], expected: Row, got: Row) -> dict[int, Counterexample]:
        """By position."""
        sameness = with_scale(self._sameness, [self._answers + got])
        found = {}
        for position, (case, wanted, outcome) in enumerate(zip(cases, expected, got, strict=True)):
            if not case.examples and _plainly_equal(wanted, outcome):
                continue
            if self.is_compared(case, wanted, outcome):
                difference = self._from_reference(case, wanted, outcome, sameness)
                if difference := difference or self._from_example(case, wanted, outcome, sameness):
                    found[position] = difference
        return found

    def _from_reference(
        self, case: Case, expected: Outcome, got: Outcome, sameness: Sameness
    ) -> Counterexample | None:
        if not self.is_answer(expected):
            return None
        if self._in_place and case.call.has_effects and got.value is None:
            expected, got = as_effects(expected), as_effects(got)
        found = contrast(case, expected, got, sameness)
        if found.kind in (Difference.ARGUMENTS, Difference.PRINTED):
            expected, got = (replace(it, value=observed(it, sameness.same)) for it in (expected, got))
        return Counterexample(case, expected, got, True, found.where, found.kind) if found.differs else None

    def _from_example(
        self, case: Case, expected: Outcome, got: Outcome, sameness: Sameness
    ) -> Counterexample | None:
        if case.checks_itself and self.is_answer(expected):
            return None  # The reference's own `raise` is then what is asked for.
        missed = next((it for it in case.examples if not meets(got, it, sameness, case.call)), None)
        if missed is None:
            return None
        kind = Difference.ERROR if got.failure or expected.failure else Difference.VALUE
        kind = Difference.TIME if got.kind is Kind.TIMEOUT else kind
        return Counterexample(case, expected, got, kind=kind, missed=missed)


def ran_out(outcome: Outcome) -> bool:
    """Of time, memory or stack."""
    return outcome.failure is not None and outcome.failure.names[0] in _OUT_OF_ROOM


def _plainly_equal(expected: Outcome, got: Outcome) -> bool:
    """A short cut for the commonest results."""
    if expected.failure or got.failure or expected.changed_args or got.changed_args:
        return False
    return expected.printed == got.printed and _identical(expected.value, got.value)


def _identical(one: object, other: object) -> bool:
    kind = type(one)
    if kind is not type(other):
        return False
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_identical, one, other))
    return kind in _SCALARS and one == other
