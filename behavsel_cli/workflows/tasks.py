"""Gathers a task's parts from a folder and the files that the user named."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from os.path import abspath
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.load import entry as entries
from behavsel_cli.load.asserts import Asserts, called_names, merge_inputs, read_asserts
from behavsel_cli.load.candidates import DEFAULT_GLOB, load_candidate, load_candidates
from behavsel_cli.load.helpers import find_helpers
from behavsel_cli.load.inputs import JSON_SUFFIXES, InputsFile, load_inputs
from behavsel_cli.load.text import read_source, read_text
from behavsel_cli.model.inputs import Input
from behavsel_cli.model.outcomes import Kind, Row
from behavsel_cli.model.programs import CallKind, Candidate, Harness
from behavsel_cli.model.tasks import Sources, Task
from behavsel_cli.model.values import counted
from behavsel_cli.run.runner import Runner

DEFAULT_INPUTS = "inputs.yaml"
NO_INPUTS = InputsFile(None, [], frozenset())
AssertReader = Callable[[str, bool], Asserts]  # From the entry, and whether examples or guesses are wanted.


def folder_of(target: Path) -> Path:
    return target.parent if target.is_file() else target


def load_task(target: Path, sources: Sources) -> Task:
    """`target` is a folder of candidates, or one candidate."""
    folder = folder_of(target)
    own_files = (sources.reference, sources.examples, sources.guesses, sources.prelude, sources.driver)
    hidden = [path for path in own_files if path]
    if target.is_file() or (target.suffix == ".py" and not target.exists()):
        candidates = [load_candidate(target)]
    else:
        candidates = load_candidates(folder, sources.glob or DEFAULT_GLOB, hidden)
    reference = load_candidate(sources.reference) if sources.reference else None
    harness = base_harness(sources)
    hidden += [Path(candidate.path) for candidate in candidates]
    texts = {candidate.program.source for candidate in candidates} | {harness.prelude}
    helpers = dict(find_helpers(folder, texts, hidden))
    if sources.driver:
        helpers = dict(find_helpers(sources.driver.parent, [harness.driver], hidden)) | helpers
    task = Task(candidates, [], replace(harness, helpers=tuple(sorted(helpers.items()))), reference)
    if sources.reference and reference:
        own = find_helpers(sources.reference.parent, [reference.program.source], hidden)
        task = replace(task, reference_helpers=own)
    if sources.driver:
        if sources.inputs or sources.examples or sources.guesses or sources.stdin:
            raise UsageError(
                "--driver supplies the inputs: leave out --inputs, --examples, --guesses and --stdin."
            )
        return replace(task, notices=_markdown_notices(candidates))
    inputs_path = sources.inputs or folder / DEFAULT_INPUTS
    given = load_inputs(inputs_path, sources.stdin) if sources.inputs or inputs_path.exists() else NO_INPUTS
    paths = {True: sources.examples, False: sources.guesses}
    asserted = {trusted: read_text(path) if path else "" for trusted, path in paths.items()}

    def read(entry: str, trusted: bool) -> Asserts:
        return (
            read_asserts(asserted[trusted], str(paths[trusted]), entry, trusted)
            if paths[trusted]
            else Asserts([], 0)
        )

    if sources.examples or sources.guesses:
        given = replace(given, called=given.called | called_names(asserted[True] or asserted[False]))
    task = assemble_task(task, given, read)
    if task.harness.kind is CallKind.STDIN and (sources.examples or sources.guesses):
        raise UsageError("Asserts call a function. For whole programs, give `expect` in the inputs file.")
    if sources.examples and not any(item.examples for item in task.inputs):
        task.notices.append(f"{sources.examples} holds no examples, so it rules out no candidate.")
    if task.harness.kind is CallKind.STDIN and not task.inputs:
        advice = "Put one in inputs.yaml as `- {stdin: TEXT}`, or give --inputs with a folder of *.in files."
        raise UsageError(
            " ".join(["There are no inputs, and --extra needs a sample.", advice, *_unread_inputs(folder)])
        )
    if given is NO_INPUTS:
        task.notices.extend(_unread_inputs(folder))
    return task


def _unread_inputs(folder: Path) -> list[str]:
    """Files that look like the inputs, under names that are not read by default."""
    names = [f"inputs{suffix}" for suffix in (".yml", *JSON_SUFFIXES)]
    found = [folder / name for name in names if (folder / name).is_file()]
    found += [folder] if any(folder.glob("*.in")) else []
    return [f"Only {DEFAULT_INPUTS} is read by default. Did you mean --inputs {path}?" for path in found[:1]]


def base_harness(sources: Sources) -> Harness:
    """The part of a harness that the options alone decide."""
    for folder in sources.data:
        if not folder.is_dir():
            raise UsageError(f"--data {folder}: no such folder.")
    data = tuple(dict.fromkeys(Path(abspath(folder)) for folder in sources.data))
    if len({folder.name for folder in data} - {""}) < len(data):
        raise UsageError("Each --data folder is readable under its own name, so the names must differ.")
    for folder in sources.data:
        for role in ("driver", "reference", "examples"):
            if (path := getattr(sources, role)) and path.resolve().is_relative_to(folder.resolve()):
                raise UsageError(
                    f"--data {folder} would let the candidates read the {role}. "
                    f"Move the data to a folder of its own, such as {folder / 'data'}."
                )
    return Harness(
        kind=CallKind.PROBE if sources.driver else CallKind.STDIN if sources.stdin else CallKind.FUNCTION,
        entry=sources.entry,
        prelude=read_source(sources.prelude) if sources.prelude else "",
        driver=read_source(sources.driver) if sources.driver else "",
        data=data,
    )


def assemble_task(task: Task, given: InputsFile, read: AssertReader) -> Task:
    """Settles the entry function, and joins the given inputs with the asserts' calls."""
    candidates, harness, reference = task.candidates, task.harness, task.reference
    notices = _markdown_notices(candidates)
    if harness.kind is CallKind.STDIN or any(item.stdin is not None for item in given.inputs):
        whole_programs = replace(harness, kind=CallKind.STDIN, entry=None)
        return replace(task, inputs=given.inputs, harness=whole_programs, notices=notices)
    entry = harness.entry or given.entry
    if entry:
        entries.check_entry(candidates, entry)
    else:
        entry = entries.find_entry([*candidates, reference] if reference else candidates, given.called)
    examples, guesses = read(entry, True), read(entry, False)
    merged: Sequence[Input] = merge_inputs(given.inputs, examples.inputs, guesses.inputs)
    inputs, unfit = entries.fit_inputs(merged, candidates, entry)
    if skipped := guesses.skipped + unfit:
        notices.append(f"Skipped {counted(skipped, 'guess', 'guesses')}: not understood, or wrong arguments.")
    return replace(task, inputs=inputs, harness=replace(harness, entry=entry), notices=notices)


def run_reference(task: Task, inputs: Sequence[Input], runner: Runner, persist: bool = False) -> Row:
    assert task.reference
    program = task.reference.program
    [row] = runner.run([program], inputs, task.harness_for(program), details=True, persist=persist)
    if row and row[0].kind is Kind.LOAD and (failure := row[0].failure):
        place = f"{task.reference.path}:{failure.line}" if failure.line else task.reference.path
        raise UsageError(f"{place}: the reference does not load: {failure.message}")
    return row


def _markdown_notices(candidates: list[Candidate]) -> list[str]:
    names = [Path(candidate.path).name for candidate in candidates if candidate.from_markdown]
    shown = ", ".join(names[:3]) + ", …" * (len(names) > 3)
    return [
        f"Took the code out of {counted(len(names), 'Markdown reply', 'Markdown replies')}: {shown}"
    ] * bool(names)
