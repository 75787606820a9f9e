"""One problem: the programs, the cases, and how the one is run on the other."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.cases import Case, Expectation
from behavsel_cli.model.clusters import Reaction
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.sameness import Sameness

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker

GENERATED_BY_DEFAULT = 100  # Where inputs are needed and nobody said how many.


@dataclass(frozen=True)
class Task:
    candidates: list[Candidate]
    inputs: list[Case]
    harness: Harness
    reference: Candidate | None = None
    notices: list[str] = field(default_factory=list)
    folder: Path | None = None
    sameness: Sameness = field(default_factory=Sameness)  # Set once the task is ready to run.
    # With a generator or validator. It takes the given cases, and what builds the usual maker from seeds.
    own_maker: "Callable[[Sequence[Case], Callable[[Sequence[Case]], Maker]], Maker] | None" = None

    @property
    def programs(self) -> list[Program]:
        return [candidate.program for candidate in self.candidates]


class Observer:
    """Hears how the work goes. This one does nothing with that."""

    def progress(self, finished: int, total: int) -> None:
        """Programs of the current run."""

    def notice(self, message: str) -> None:
        """Something that the user may want to know."""

    def loaded(self, task: Task) -> None:
        """Before any candidate runs."""

    def answered(self, case: Case, answer: Expectation | Reaction) -> None:
        """A question's answer, whoever gave it."""
