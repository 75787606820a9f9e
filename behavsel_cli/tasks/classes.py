"""Lets the entry be a class."""

import re
from dataclasses import replace

from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.task import Task


def with_sequences(task: Task, witnesses: list[Program], runner: Runner) -> Task:
    """Unchanged unless the entry is a class. Examples of what constructing it gives make it a function."""
    if type(task.harness) is not FunctionHarness or any(
        case.examples or case.guesses for case in task.inputs
    ):
        return task
    definition = re.compile(rf"^class +{re.escape(task.harness.entry or '')}\b", re.MULTILINE)
    defining = [it for it in witnesses if "class " in it.source and definition.search(it.source)]
    if not defining:
        return task
    from behavsel_cli.harnesses.sequence import SequenceHarness

    harness = SequenceHarness(**vars(task.harness))
    cases = harness.first_cases(runner, task.inputs, defining, task.programs)
    if not any(case.call.steps for case in cases):
        return task  # It has no public methods, so its fields are all that there is to compare.
    return replace(task, harness=harness, inputs=cases)
