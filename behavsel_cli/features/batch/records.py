"""Many selection problems at once: what goes to a worker, and what comes back."""

from collections import Counter
from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Protocol

from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.result import SelectResult
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.programs import Isolation, RunSettings
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.loading import Target
from behavsel_cli.tasks.task import Task

TaskId = str | int


@dataclass(frozen=True)
class Plan:
    """What every task of a batch shares."""

    options: SelectOptions
    settings: RunSettings
    harness: Harness  # As far as the options decide it.
    open: Callable[..., "Selector"]  # `Behavsel`, which lies above the features.
    statements: bool = True


class Selector(Protocol):
    def select(self, candidates: Target, /, *options: Any, **named: Any) -> SelectResult: ...

    def runner(self) -> AbstractContextManager[Runner]: ...

    def close(self) -> None: ...


@dataclass(frozen=True)
class BatchTask:
    """Data alone, so that a worker on another machine needs none of the files."""

    task_id: TaskId
    digest: str  # Changes with the samples, the task, the options and the version.
    samples: list[str] | Task  # Source texts, or what the task's folder holds.
    fields: dict[str, Any]  # From its line in the tasks file.
    place: str  # That line, for messages.
    problem: str = ""  # Why it can't be run.
    our_fault: bool = False  # Whether the problem is.


class Status(StrEnum):
    OK = "ok"
    NO_SURVIVOR = "no_survivor"
    NO_INPUTS = "no_inputs"
    NO_SAMPLES = "no_samples"
    INVALID = "invalid"
    FAULT = "fault"  # Ours, or the machine's.

    @property
    def settled(self) -> bool:
        """Whether a later run may reuse the result. The others are tried again."""
        return self in (Status.OK, Status.NO_SURVIVOR, Status.NO_INPUTS)


@dataclass(frozen=True, kw_only=True)
class Pick:
    """One task's result: a line of the output, in this order."""

    task_id: TaskId
    selected: list[int]
    status: Status
    agreement: float = 0.0
    clusters: list[list[int]] = field(default_factory=list)
    message: str = ""
    programs: int
    inputs: int = 0
    outcomes: dict[str, int] = field(default_factory=dict)  # Calls, by kind.
    isolation: Isolation | None = None
    digest: str
    path: str | None = None  # The first pick's file, if it has one.
    solution: str


@dataclass
class Summary:
    reused: int = 0
    programs: int = 0
    agreement_sum: float = 0.0
    statuses: Counter[Status] = field(default_factory=Counter)
    outcomes: Counter[str] = field(default_factory=Counter)
    isolations: set[Isolation] = field(default_factory=set)

    def add(self, pick: Pick) -> None:
        self.programs += pick.programs
        self.agreement_sum += pick.agreement
        self.statuses[pick.status] += 1
        self.outcomes.update(pick.outcomes)
        if pick.isolation:
            self.isolations.add(pick.isolation)

    @property
    def tasks(self) -> int:
        return self.statuses.total()

    @property
    def agreement(self) -> float:
        """The mean over the tasks that have samples, rounded so that their order doesn't show."""
        return round(self.agreement_sum / max(self.tasks - self.statuses[Status.NO_SAMPLES], 1), 9)
