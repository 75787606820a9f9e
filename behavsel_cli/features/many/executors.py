"""The face of whatever runs tasks, and what each of its workers does with one."""

import os
import sys
from collections.abc import Callable, Generator
from typing import Any, Protocol

from behavsel_cli.errors import BehavselError, NoIsolationError, UsageError
from behavsel_cli.features.many.records import FinishedTask, PendingTask, Plan, Status
from behavsel_cli.harnesses.function import FunctionHarness

Loader = Callable[[str], PendingTask]
Notice = Callable[[str], None]


class Executor(Protocol):
    def run(
        self, plan: Plan[Any], names: list[str], load: Loader, notice: Notice
    ) -> Generator[FinishedTask, None, None]:
        """In the order they finish. A lost worker's task goes to another."""


def run_task(behavsel: Any, plan: Plan[Any], item: PendingTask) -> FinishedTask:
    """Raises only what should stop the whole run."""
    if item.problem:
        return plan.unrun(item, Status.FAULT if item.our_fault else Status.INVALID, item.problem)
    if not item.samples:
        return plan.unrun(item, Status.NO_SAMPLES, "The task has no samples.")
    with behavsel.runner() as runner:
        runner.isolation(FunctionHarness())  # A missing sandbox or interpreter is no one task's problem.
    try:
        return plan.run(behavsel, item)
    except UsageError as error:
        return plan.unrun(item, Status.INVALID, str(error))
    except NoIsolationError:
        raise
    except Exception as error:
        return plan.unrun(item, Status.FAULT, fault_text(error))


def fault_text(error: Exception) -> str:
    if os.environ.get("BEHAVSEL_TRACEBACK"):
        sys.excepthook(type(error), error, error.__traceback__)
    return str(error) if isinstance(error, BehavselError) else f"behavsel itself failed with {error!r}."
