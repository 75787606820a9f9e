"""One selection problem, and how to go about it."""

from dataclasses import dataclass, field, replace
from enum import StrEnum
from pathlib import Path

from behavsel_cli.model.inputs import Input, Sameness
from behavsel_cli.model.programs import Candidate, Harness, Program

GENERATED_BY_DEFAULT = 100  # Where inputs are needed and nobody said how many.


@dataclass(frozen=True)
class Sources:
    """Where a task's parts are, as the user named them."""

    inputs: Path | None = None
    examples: Path | None = None
    guesses: Path | None = None
    entry: str | None = None
    glob: str | None = None
    stdin: bool = False
    prelude: Path | None = None
    driver: Path | None = None
    data: tuple[Path, ...] = ()
    reference: Path | None = None


@dataclass(frozen=True)
class Task:
    candidates: list[Candidate]
    inputs: list[Input]
    harness: Harness
    reference: Candidate | None = None
    notices: list[str] = field(default_factory=list)
    reference_helpers: tuple[tuple[str, bytes], ...] = ()  # Which the candidates must not see.

    def harness_for(self, program: Program) -> Harness:
        if self.reference and program is self.reference.program and self.reference_helpers:
            helpers = dict(self.harness.helpers) | dict(self.reference_helpers)
            return replace(self.harness, helpers=tuple(helpers.items()))
        return self.harness


class Rank(StrEnum):
    AUTO = "auto"
    SIZE = "size"
    CONSENSUS = "consensus"


@dataclass(frozen=True)
class Strategy:
    budget: int = 1
    rank: Rank = Rank.AUTO
    extra: int | None = None  # None: the command's own default.
    ask: int = 0
    repeat: int = 0  # Further runs under other seeds.
    sameness: Sameness = field(default_factory=Sameness)
