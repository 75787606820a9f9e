"""Gathers a task's parts, from a folder or from source strings, and the files that the user named."""

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.inputs.reading.asserts import (
    Asserts,
    asserts_from_lines,
    called_names,
    merge_inputs,
    read_asserts,
)
from behavsel_cli.inputs.reading.inputs_file import JSON_SUFFIXES, InputsFile, inputs_from_items, load_inputs
from behavsel_cli.inputs.reading.text import read_source, read_text
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Candidate, Completion, Files
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks import entry as entries
from behavsel_cli.tasks.candidates import (
    DEFAULT_GLOB,
    candidates_from_sources,
    load_candidate,
    load_candidates,
)
from behavsel_cli.tasks.classes import with_sequences
from behavsel_cli.tasks.demos import without_failing_demos
from behavsel_cli.tasks.helpers import find_helpers
from behavsel_cli.tasks.lending import lend
from behavsel_cli.tasks.options import Given, Sources
from behavsel_cli.tasks.statement import Statement
from behavsel_cli.tasks.task import Observer, Task

DEFAULT_INPUTS = "inputs.yaml"
_NO_INPUTS = InputsFile(None, [], frozenset())
_HOLDING_ANSWERS = ("driver", "reference", "examples", "tests")

Target = (
    Path | str | Sequence[str | Completion] | Task
)  # A folder or file, sources, or a task that gets more cases.
AnyHarness = TypeVar("AnyHarness", bound=Harness)


def ready_task(
    target: Target,
    sources: Sources,
    sameness: Sameness,
    runner: Runner,
    observer: Observer,
    voting: bool = False,
) -> Task:
    """The task with all its cases, also those that the user's own code must be run for.

    Where programs are `voting`, a function counts even if the lines after it fail.
    """
    task = load_task(target, sources)
    observer.loaded(task)
    if voting:
        task = without_failing_demos(task, runner)
    if voting or task.reference:
        task = with_sequences(
            task, [task.reference.program] if task.reference and not voting else task.programs, runner
        )
    task = replace(
        task, sameness=sameness, inputs=task.inputs + task.harness.own_cases(runner, task.programs, sameness)
    )
    if sources.has_python:
        from behavsel_cli.tasks.python_cases import with_python_cases

        task = with_python_cases(task, sources, runner)
    if any(hook is not None for hook in (sources.generator, sources.validator, sources.checker)):
        from behavsel_cli.tasks.hooks import with_hooks

        task = with_hooks(task, sources, runner)
    for notice in task.notices:
        observer.notice(notice)
    return task


def load_task(target: Target, sources: Sources) -> Task:
    """Runs nothing, and gives plain data, which a worker on another machine can take."""
    task = target if isinstance(target, Task) else load_programs(target, sources)
    if task.reference is None and sources.reference is not None:
        task = replace(task, reference=_reference(sources.reference, _hidden(task.candidates, sources)))
    if not task.harness.own_source:
        return lend(
            _with_cases(task, sources, beside=None if task is target else task.folder), sources.has_python
        )
    if sources.inputs or sources.examples or sources.guesses or sources.stdin:
        raise UsageError(
            "--driver supplies the inputs: leave out --inputs, --examples, --guesses and --stdin."
        )
    return lend(task)


def load_programs(target: Path | str | Sequence[str | Completion], sources: Sources) -> Task:
    if sources.project or sources.ref or ":" in (sources.entry or ""):
        from behavsel_cli.tasks.projects.versions import project_task

        given = target if isinstance(target, Path) else source_strings(target)
        return project_task(given, sources, plain_harness(sources))
    folder = None
    if not isinstance(target, Path):
        candidates = candidates_from_sources(source_strings(target), sources.place or "candidate")
    elif target.is_file() or (target.suffix == ".py" and not target.exists()):
        folder, candidates = target.parent, [load_candidate(target)]
    else:
        folder = target
        candidates = load_candidates(folder, sources.glob or DEFAULT_GLOB, sources.files().values())
    harness = plain_harness(sources)
    hidden = _hidden(candidates, sources) if folder else list(sources.files().values())
    helpers: Files = ()
    if isinstance(sources.driver, Path):
        helpers += find_helpers(sources.driver.parent, [harness.own_source], hidden)
    if folder:
        helpers += find_helpers(folder, {it.program.source for it in candidates} | {harness.prelude}, hidden)
    harness = replace(harness, helpers=tuple(sorted(dict(helpers).items())))
    return Task(candidates, [], harness, folder=folder)


def source_strings(given: str | Sequence[str | Completion]) -> list[str | Completion]:
    if isinstance(given, str) and "\n" not in given and os.path.exists(given):
        raise UsageError(f"A string is a program's source. To name a file or folder, give Path({given!r}).")
    texts: list[str | Completion] = [given] if isinstance(given, str) else list(given)
    if not texts or not all(isinstance(text, str | Completion) for text in texts):
        raise UsageError("Give the candidates as one or more source strings, or as a folder's Path.")
    return texts


def _hidden(candidates: Sequence[Candidate], sources: Sources) -> list[Path]:
    """Files that no program may import."""
    return [*sources.files().values(), *(Path(candidate.path) for candidate in candidates)]


def _reference(given: Path | str, hidden: list[Path]) -> Candidate:
    if not isinstance(given, Path):
        return replace(candidates_from_sources(source_strings(given), "reference")[0], path="reference")
    reference = load_candidate(given)
    files = find_helpers(given.parent, [reference.program.source], hidden)
    return replace(reference, program=replace(reference.program, files=files))


def plain_harness(sources: Sources) -> Harness:
    if sources.driver is None:
        return harness_of(StdinHarness, sources) if sources.stdin else harness_of(FunctionHarness, sources)
    from behavsel_cli.harnesses.driver import DriverHarness

    return replace(harness_of(DriverHarness, sources), own_source=source_of(sources.driver) or "\n")


def source_of(given: Given) -> str:
    return read_source(given) if isinstance(given, Path) else given or ""


def harness_of(kind: type[AnyHarness], sources: Sources) -> AnyHarness:
    """The part of a harness that the options alone decide."""
    files = sources.files()
    for folder in sources.data_folders:
        if not folder.is_dir():
            raise UsageError(f"--data {folder}: no such folder.")
        for role in _HOLDING_ANSWERS:
            if role in files and files[role].resolve().is_relative_to(folder.resolve()):
                raise UsageError(
                    f"--data {folder} would let the candidates read the {role}. "
                    f"Move the data to a folder of its own, such as {folder / 'data'}."
                )
    data = tuple(dict.fromkeys(Path(os.path.abspath(folder)) for folder in sources.data_folders))
    if len({folder.name for folder in data} - {""}) < len(data):
        raise UsageError("Each --data folder is readable under its own name, so the names must differ.")
    return kind(entry=sources.entry, prelude=source_of(sources.prelude), data=data)


def _with_cases(task: Task, sources: Sources, beside: Path | None) -> Task:
    """Settles the kind of call and the entry, and joins the given inputs with the asserts' calls."""
    harness, notices = task.harness, list(task.notices)
    listed = _listed_inputs(sources, beside, isinstance(harness, StdinHarness))
    statement = Statement(sources)
    given = statement.with_samples(task.inputs + listed.inputs, task)
    unread = _unread_inputs(beside) if beside and listed is _NO_INPUTS else []
    if isinstance(harness, StdinHarness) or any(isinstance(case.call, Stdin) for case in given):
        if sources.examples or sources.guesses:
            raise UsageError("Asserts call a function. For whole programs, give `expect` in the inputs.")
        if not given and beside and sources.generator is None:
            advice = (
                "Put one in inputs.yaml as `- {stdin: TEXT}`, or give --inputs with a folder of *.in files."
            )
            raise UsageError(
                " ".join(
                    [
                        "There are no inputs, and --extra needs a sample.",
                        advice,
                        "Or give --generator FILE.",
                        *unread,
                    ]
                )
            )
        return replace(
            task,
            inputs=given,
            notices=notices + statement.notices,
            harness=StdinHarness(None, harness.prelude, helpers=harness.helpers, data=harness.data),
        )
    examples, guesses = (_AssertSource(sources, role) for role in ("examples", "guesses"))
    if entry := harness.entry or listed.entry or _called_entry(task, sources):
        entries.check_entry(task.candidates, entry)
    else:
        everyone = [*task.candidates, task.reference] if task.reference else task.candidates
        called = listed.called | called_names(examples.text or guesses.text)
        entry = entries.find_entry(everyone, called or statement.called)
    guessed = guesses.read(entry)
    merged = merge_inputs(given, examples.read(entry).inputs, guessed.inputs)
    inputs, unfit = entries.fit_inputs(merged, task.candidates, entry)
    inputs = statement.with_examples(inputs, task.candidates, entry)
    notices += statement.notices
    if skipped := guessed.skipped + unfit:
        notices.append(f"Skipped {counted(skipped, 'guess', 'guesses')}: not understood, or wrong arguments.")
    if isinstance(sources.examples, Path) and not any(case.examples for case in inputs):
        notices.append(f"{sources.examples} holds no examples, so it rules out no candidate.")
    return replace(task, inputs=inputs, harness=replace(harness, entry=entry), notices=notices + unread)


def _called_entry(task: Task, sources: Sources) -> str | None:
    if not sources.has_python:
        return None
    from behavsel_cli.tasks.python_cases import called_entry

    return called_entry(task, sources)


def given_cases(sources: Sources, entry: str) -> list[Case]:
    """The inputs and examples of a function that is yet to be written."""
    listed = _listed_inputs(sources, None, stdin=False).inputs
    if any(isinstance(case.call, Stdin) for case in listed):
        raise UsageError(f"{listed[0].place}: give a function's arguments, not standard input.")
    return merge_inputs(listed, _AssertSource(sources, "examples").read(entry).inputs)


def _listed_inputs(sources: Sources, beside: Path | None, stdin: bool) -> InputsFile:
    given = sources.inputs
    if given is None and beside and (beside / DEFAULT_INPUTS).exists():
        given = beside / DEFAULT_INPUTS
    if given is None or sources.python_inputs is not None:
        return _NO_INPUTS
    if isinstance(given, Path):
        return load_inputs(given, stdin)
    return inputs_from_items(given, sources.place or "inputs", stdin)


class _AssertSource:
    """Examples or guesses. Their text helps to find the entry, which is needed to read them."""

    def __init__(self, sources: Sources, role: str) -> None:
        self._given, self._trusted = getattr(sources, role), role == "examples"
        self._place = str(sources.files().get(role) or sources.place or role)
        if isinstance(self._given, Path):
            self._given = read_text(self._given)
        self.text = (
            "\n".join(map(str, self._given))
            if isinstance(self._given, list | tuple)
            else str(self._given or "")
        )

    def read(self, entry: str) -> Asserts:
        if self._given is None:
            return Asserts([], 0)
        if isinstance(self._given, str):
            return read_asserts(self._given, self._place, entry, self._trusted)
        return asserts_from_lines(self._given, self._place, entry, self._trusted)


def _unread_inputs(folder: Path) -> list[str]:
    """Files that look like the inputs, under names that are not read by default."""
    names = [f"inputs{suffix}" for suffix in (".yml", *JSON_SUFFIXES)]
    found = [folder / name for name in names if (folder / name).is_file()]
    found += [folder] if any(folder.glob("*.in")) else []
    return [f"Only {DEFAULT_INPUTS} is read by default. Did you mean --inputs {path}?" for path in found[:1]]
