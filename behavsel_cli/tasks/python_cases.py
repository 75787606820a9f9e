"""Adds the cases that come from running the user's Python: tests, and the calls of an inputs file."""

from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path

from behavsel_cli.child.calling.project import MANIFEST
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.harnesses.suites import refuse
from behavsel_cli.harnesses.tests import Survey, record_beside, with_tests
from behavsel_cli.inputs.reading.asserts import merge_inputs
from behavsel_cli.inputs.reading.folders import listed
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite
from behavsel_cli.model.values import counted
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.suites import SuiteFiles
from behavsel_cli.tasks.task import Task


def _suite_files(task: Task, sources: Sources) -> Iterator[tuple[str, SuiteFiles]]:
    hidden = [Path(it.path) for it in task.candidates] if task.folder else []
    for role, given in (("inputs", sources.python_inputs), ("tests", sources.tests)):
        if given is not None:
            if not isinstance(given, Path | str):
                raise UsageError(f"{sources.place or role}: give the {role} as Python source, or as a Path.")
            yield role, SuiteFiles(given, role, hidden, sources.place)


def called_entry(task: Task, sources: Sources) -> str | None:
    """The function that the user's Python imports and calls."""
    programs = [*([task.reference.program] if task.reference else []), *task.programs]
    return next(filter(None, (files.entry(programs) for _, files in _suite_files(task, sources))), None)


def own_packages(program: Program) -> set[str]:
    """Of a version of a project; none for any other program."""
    manifest = dict(program.files).get(MANIFEST, b"").decode()
    return {manifest.partition("\n")[0].partition(".")[0]} if manifest else set()


def with_python_cases(task: Task, sources: Sources, runner: Runner) -> Task:
    if isinstance(task.harness, StdinHarness) or task.harness.own_source:
        raise UsageError(
            "Tests and Python inputs call a function, so they go with neither --stdin nor --driver."
        )
    trusted = [task.reference.program] if task.reference else []
    witnesses = trusted or task.programs
    packages = own_packages(witnesses[0]) if witnesses else set()
    for role, files in _suite_files(task, sources):
        suite = files.suite(task.harness.entry or "", packages)
        if role == "inputs":
            task = _with_calls(task, suite, runner, witnesses, is_project=bool(packages))
            continue
        texts = {files.files[name] for name in suite.tests}
        harness = replace(
            task.harness, helpers=tuple(it for it in task.harness.helpers if it[1] not in texts)
        )
        harness, cases, shared = with_tests(harness, suite, runner, trusted, witnesses if packages else ())
        notices = task.notices + ([_sharing(shared, len(cases))] if shared else [])
        task = replace(task, harness=harness, inputs=task.inputs + cases, notices=notices)
    return task


def _with_calls(task: Task, suite: Suite, runner: Runner, witnesses: list[Program], is_project: bool) -> Task:
    entry = task.harness.entry or ""
    if is_project:
        recorded = record_beside(runner, task.harness, suite, witnesses)
    else:
        recorded = Survey(suite, task.harness, runner).calls(runner, witnesses)
    calls, uncopyable = recorded.calls.get(entry, []), recorded.uncopyable.get(entry, {})
    passed = listed([f"{what} at {place}" for place, what in uncopyable.items()])
    if not calls:
        cause = f"its arguments can't be copied: {passed}" if passed else f"it never calls {entry}"
        raise refuse(suite, cause if passed else recorded.problem or cause)
    notices = list(task.notices)
    if passed:
        notices.append(f"Left out the calls whose arguments can't be copied: {passed}.")
    if recorded.problem:
        notices.append(f"{suite.place} stopped early, so some calls may be missing: {recorded.problem}")
    return replace(task, inputs=merge_inputs(task.inputs, calls), notices=notices)


def _sharing(shared: dict[str, str], tests: int) -> str:
    name, reason = next(iter(shared.items()))
    return (
        f"{len(shared):,} of {counted(tests, 'test')} must share a process with each candidate, "
        f"which could tamper with the verdict. The first is {name}: {reason}."
    )
