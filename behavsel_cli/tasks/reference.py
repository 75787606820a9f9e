"""The program that is taken to be right, and what counts as its answer."""

from collections.abc import Sequence
from dataclasses import dataclass

from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.sameness import same_values
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import FULL, Patience


@dataclass(frozen=True)
class Reference:
    candidate: Candidate
    harness: Harness
    runner: Runner

    def run(self, cases: Sequence[Case], patience: Patience = FULL) -> Row:
        """Its outcomes, with details. One that does not load is the user's mistake."""
        [row] = self.harness.run(self.runner, [self.candidate.program], cases, True, patience)
        if row and row[0].kind is Kind.LOAD and (failure := row[0].failure):
            path = self.candidate.path
            place = f"{path}:{failure.line}" if failure.line else path
            raise UsageError(f"{place}: the reference does not load: {failure.message}")
        return row

    def check_loading(self) -> None:
        """For where there is no case to run."""
        self.run([Case(Arguments())])

    def answers(self, cases: Sequence[Case]) -> list[Expectation | None]:
        """What it does on each case, as an example. None marks an invalid input."""
        return list(map(as_example, as_compared(self.run(cases), cases)))


def is_answer(outcome: Outcome) -> bool:
    """A value or its own `raise`. A failed assert, a slip or a hang says that the input is invalid."""
    if outcome.failure:
        return outcome.failure.deliberate
    # A value with a part that could not be read equals nothing, not even itself.
    return type(outcome.value) in (int, bool, str) or same_values(outcome.value, outcome.value, Sameness())


def as_example(outcome: Outcome) -> Expectation | None:
    if not is_answer(outcome):
        return None
    if outcome.failure:
        return Expectation(Relation.RAISES, outcome.failure.names[0])
    return Expectation(Relation.EQUALS, outcome.value)
