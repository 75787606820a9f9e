"""What goes to a worker, and what comes back."""

from collections.abc import Callable, Iterator, Mapping, Set
from dataclasses import dataclass
from enum import StrEnum
from typing import Any, ClassVar, Generic, TypeVar

from behavsel_cli.model.programs import Completion, RunSettings
from behavsel_cli.source.completions import entry_of
from behavsel_cli.tasks.candidates import candidates_from_sources
from behavsel_cli.tasks.defaults import with_defaults
from behavsel_cli.tasks.loading import plain_harness
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.task import Task

TaskId = str | int
Line = dict[str, Any]  # Of the output. Each has `task_id` first, and a `status` and a `digest`.
Options = TypeVar("Options", bound=Sources, covariant=True)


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


@dataclass(frozen=True)
class PendingTask:
    """Data alone, so that a worker on another machine needs none of the files."""

    task_id: TaskId
    digest: str  # Changes with the samples, the task, the options and the version.
    samples: list[str | Completion] | Task  # As they were written, or what the task's folder holds.
    fields: dict[str, Any]  # From its row in the tasks file.
    place: str  # That row, for messages.
    problem: str = ""  # Why it can't be run.
    our_fault: bool = False  # Whether the problem is.

    @property
    def indices(self) -> list[int]:
        if isinstance(self.samples, Task):
            return [candidate.index for candidate in self.samples.candidates]
        return list(range(len(self.samples)))

    def task(self, options: Sources) -> Task:
        """Its candidates, and no cases but those of its folder."""
        if isinstance(self.samples, Task):
            return self.samples
        harness = plain_harness(with_defaults(options, {"entry": self._entry()}))
        return Task(candidates_from_sources(self.samples, str(self.task_id)), [], harness)

    def _entry(self) -> str | None:
        """A prompt names it only if samples complete it: in prose, a `def` may be an illustration."""
        assert isinstance(self.samples, list)
        starter = self.fields.get("starter_code", "")
        if entry := self.fields.get("entry_point"):
            return str(entry)
        if "class Solution" in starter or starter.startswith("def "):
            return entry_of(starter)
        return next((entry_of(it.prompt) for it in self.samples if isinstance(it, Completion)), None)


@dataclass(frozen=True)
class FinishedTask:
    task_id: TaskId
    status: Status
    lines: list[Line]
    message: str = ""


@dataclass(frozen=True)
class Plan(Generic[Options]):
    """What is done with each task. It travels to the workers."""

    command: ClassVar[str]
    second_key: ClassVar[str]  # Of a line, by which even half of one is known.
    required: ClassVar[Mapping[str, Any]]  # The types of the keys that a summary reads.

    options: Options
    settings: RunSettings
    open: Callable[..., Any]  # `Behavsel`, which lies above the features.

    def kept(self, row: Mapping[str, Any]) -> dict[str, Any]:
        """The fields of a task that it uses. The rest are dropped as the file is read."""
        raise NotImplementedError

    def notices(self, field_names: Set[str]) -> Iterator[str]:
        """About options that do nothing, given the fields that the tasks have."""
        return iter(())

    def run(self, behavsel: Any, item: PendingTask) -> FinishedTask:
        raise NotImplementedError

    def unrun(self, item: PendingTask, status: Status, message: str) -> FinishedTask:
        raise NotImplementedError

    def line_count(self, line: Line) -> int:
        """How many lines the task of this one has."""
        return 1

    def is_outdated(self, line: Line) -> bool:
        """Whether a release wrote it whose digests can't be checked."""
        return False
