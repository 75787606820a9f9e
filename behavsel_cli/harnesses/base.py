"""What a kind of call must answer, so that nothing else need ask which kind it has."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar

from behavsel_cli.child.protocol import BRANCHES, DETAILS, RESULTS
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import UNKNOWN, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner, Work
from behavsel_cli.sandbox.setup import FULL, Patience, Setup

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker

Trace = list[tuple[Outcome, frozenset[str]]]  # Each outcome, with the branches that the call took.

# Generated cases that take longer are of no use, since every candidate would have to run them.
SCOUTING = Patience(brief=0.05, most_waits=12)


@dataclass(frozen=True)
class Harness(Setup):
    most_scouts: ClassVar[int] = 8  # Programs that try generated cases before the rest do.
    strict_format: ClassVar[bool] = False  # Whether a case that most programs choke on is malformed.

    def run(
        self,
        runner: Runner,
        programs: Sequence[Program],
        cases: Sequence[Case],
        details: bool = False,
        patience: Patience = FULL,
    ) -> list[Row]:
        """A row for each program. With `details`, it has errors' messages and frames, and printed text."""
        return self.run_each(runner, [(program, cases) for program in programs], details, patience)

    def run_each(
        self, runner: Runner, work: Work, details: bool = False, patience: Patience = FULL
    ) -> list[Row]:
        """Each program on cases of its own."""
        return runner.run(work, self, DETAILS if details else RESULTS, patience)

    def trace(self, runner: Runner, programs: Sequence[Program], cases: Sequence[Case]) -> list[Trace]:
        """Tries generated cases. One that is too heavy is unknown."""
        rows = runner.run([(program, cases) for program in programs], self, BRANCHES, SCOUTING)
        return [[(unless_too_heavy(outcome), frozenset()) for outcome in row] for row in rows]

    def own_cases(self, runner: Runner, programs: Sequence[Program], sameness: Sameness) -> list[Case]:
        """Cases that only running the user's code can find."""
        return []

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> "Maker":
        """Makes and shrinks cases like `given`. The `witnesses` are the programs most likely to be right."""
        raise NotImplementedError


def unless_too_heavy(outcome: Outcome) -> Outcome:
    """A traced call that ran too many lines is unknown."""
    return UNKNOWN if outcome.failure and outcome.failure.names[0] == "TooHeavy" else outcome
