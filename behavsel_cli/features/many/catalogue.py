"""The tasks of a run, each loaded when its turn comes."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.many.executors import fault_text
from behavsel_cli.features.many.fields import FieldNames
from behavsel_cli.features.many.files import Samples, TaskRow, Tasks, task_folders
from behavsel_cli.features.many.options import ManyOptions, Rows
from behavsel_cli.features.many.records import PendingTask, Plan, TaskId
from behavsel_cli.features.many.rows import name_of, path_of
from behavsel_cli.inputs.reading.folders import list_folder, listed
from behavsel_cli.inputs.reading.text import read_text
from behavsel_cli.model.programs import Candidate, Completion, Program
from behavsel_cli.tasks.candidates import DEFAULT_GLOB, load_candidates
from behavsel_cli.tasks.loading import DEFAULT_INPUTS, load_programs, load_task, plain_harness, source_of
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.task import Task
from behavsel_cli.version import __version__

_PER_TASK = ("inputs", "examples", "guesses", "reference", "tests", "statement")
_HOOKS = ("generator", "validator", "checker")  # A file in each task folder, or else one for all tasks.
_NUMBERED_GLOB = "[0-9]*.py"


class Catalogue:
    """`ids` has every task by name, in the output's order: the tasks file's, then the samples'.

    `plan` is the given one with no file left to read, as the workers get it.
    """

    def __init__(self, samples: Rows, options: ManyOptions, plan: Plan[Any]) -> None:
        names, root = FieldNames(options.field), path_of(samples)
        tasks = None if options.tasks is None else Tasks.read(options.tasks, names, plan.kept)
        self._folders = task_folders(root, tasks) if root and root.is_dir() else {}
        self._sources: Sources = plan.options
        self._in_folders = self._names_in_folders(name_of(samples, "samples"))
        options_left = replace(plan.options, **dict.fromkeys(self._in_folders))
        self._harness = plain_harness(options_left)
        texts = {name: source_of(path) or "\n" for name, path in options_left.files().items()}
        self.plan = replace(plan, options=replace(options_left, **texts, data=self._harness.data))
        self._options = _options_text(self.plan)
        self._samples = None if self._folders else Samples(samples, names, tasks, plan.kept)
        self._tasks = self._samples.tasks if self._samples else tasks
        names.check_all_seen()
        sampled = self._samples.ids if self._samples else {name: name for name in self._folders}
        if tasks and sampled.keys().isdisjoint(tasks.ids):
            raise UsageError(
                f"{name_of(samples, 'samples')} and {tasks.name} have no task in common: the first has "
                f"{next(iter(sampled))}, the second {next(iter(tasks.ids))}. "
                "Give the tasks that the samples were made for."
            )
        known = tasks.ids if tasks else {}
        self.ids: dict[str, TaskId] = known | {name: it for name, it in sampled.items() if name not in known}

    def _names_in_folders(self, samples: str) -> dict[str, Path]:
        """The options that name a file in each task folder."""
        if self._sources.glob and not self._folders:
            raise UsageError(f"--glob chooses files in task folders, and {samples} is not a folder.")
        files = self._sources.files()
        found = {
            option: files[option]
            for option in (*_PER_TASK, *_HOOKS)
            if option in files and self._any_folder_has(files[option])
        }
        for option in _PER_TASK:
            if (name := getattr(self._sources, option)) and not self._folders:
                raise UsageError(
                    f"--{option} names a file in each task folder. With a samples file, "
                    f"give each task's '{option}' in --tasks."
                )
            if name and option not in found:
                raise UsageError(
                    f"--{option} {name}: no task folder in {samples} has it. Give its name inside them."
                )
        return found

    def _any_folder_has(self, name: Path | str) -> bool:
        return any(os.path.exists(folder / name) for folder in self._folders.values())

    def notices(self) -> Iterator[str]:
        """About what the user may expect to be used, and is not."""
        for option in ("examples", "guesses"):
            if option not in self._in_folders and self._any_folder_has(f"{option}.txt"):
                yield f"The folders' {option}.txt is not used. To use it, give --{option} {option}.txt."
        yield from self.plan.notices({*self._in_folders, *(self._tasks.field_names if self._tasks else ())})

    def matching(self, patterns: list[str]) -> list[str]:
        """All the tasks, if there is no pattern."""
        chosen: set[str] = set()
        for pattern in patterns:
            found = [pattern] if pattern in self.ids else [it for it in self.ids if fnmatchcase(it, pattern)]
            if not found:
                raise UsageError(f"--only {pattern}: no task matches. There are {listed([*self.ids])}.")
            chosen.update(found)
        return [name for name in self.ids if name in chosen or not patterns]

    def load(self, name: str) -> PendingTask:
        fields, place, problem = self._tasks.row(name) if self._tasks else TaskRow({}, name)
        samples: list[str | Completion] | Task = []
        content: object = ()
        our_fault = False
        if self._samples:
            content = samples = self._samples.of_task(name, fields.get("prompt", ""))
            problem = problem or self._samples.problems.get(name, "")
        elif name in self._folders:
            folder = self._folders[name]
            try:
                sources = self._sources_in(folder, fields.get("entry_point"))
                samples, texts = _read_folder(folder, sources)
                fields |= texts
                content = _folder_content(samples, folder, sources)
            except UsageError as error:
                samples, problem = self._bare_candidates(folder), problem or str(error)
            except Exception as error:
                samples, problem, our_fault = self._bare_candidates(folder), fault_text(error), True
        described = json.dumps([self._options, name, fields, content, bool(problem)], default=repr)
        digest = sha256(described.encode()).hexdigest()[:32]
        return PendingTask(self.ids[name], digest, samples, fields, place, problem, our_fault)

    def _sources_in(self, folder: Path, entry: str | None = None) -> Sources:
        own: dict[str, Any] = {
            option: folder / name if (folder / name).exists() else None
            for option, name in self._in_folders.items()
        }
        return replace(self._sources, **own, entry=self._sources.entry or entry, glob=self._glob_for(folder))

    def _glob_for(self, folder: Path) -> str:
        """EvalPlus names a task's samples 0.py, 1.py and so on."""
        if self._sources.glob:
            return self._sources.glob
        names = [entry.name for entry in list_folder(folder)]
        numbered = any(re.fullmatch(r"[0-9]+\.py", name) for name in names)
        usual = any(fnmatchcase(name, DEFAULT_GLOB) for name in names)
        return _NUMBERED_GLOB if numbered and not usual else DEFAULT_GLOB

    def _bare_candidates(self, folder: Path) -> list[str | Completion] | Task:
        """So that a task that can't be run still has a program to show."""
        try:
            sources = self._sources_in(folder)
            hidden = sources.files().values()
            candidates = load_candidates(folder, self._glob_for(folder), hidden)
        except Exception:
            return []  # The reason is already in its message.
        return _portable(Task(candidates, [], self._harness))


def _options_text(plan: Plan[Any]) -> str:
    """Every option that can change a result. Where tasks run, and how many at once, can't."""
    data = [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns)
        for folder in plan.options.data_folders
        for path in sorted(folder.rglob("*"))
        if os.path.isfile(path)
    ]
    settings = replace(plan.settings, jobs=None)
    options = __version__, replace(plan, settings=settings, open=object), data
    return sha256(ascii(options).encode()).hexdigest()


def _read_folder(folder: Path, sources: Sources) -> tuple[Task, dict[str, str | Path]]:
    """The task with the cases that its files list, and the text of the files that a worker reads or runs."""
    files = sources.files()
    texts = {
        option: _content(option, path)
        for option, path in files.items()
        if option in (*_HOOKS, "statement", "tests") or (option == "inputs" and path.suffix == ".py")
    }
    task = load_programs(folder, sources)
    left_out: dict[str, Any] = dict.fromkeys((*_HOOKS, *texts))
    listing = replace(sources, **left_out)
    if "inputs" not in files and (folder / DEFAULT_INPUTS).exists():
        listing = replace(listing, inputs=folder / DEFAULT_INPUTS)
    if listing.inputs or listing.examples or listing.guesses or listing.reference:
        task = load_task(task, listing)
    return _portable(task), texts


def _content(option: str, path: Path) -> str | Path:
    """A whole folder of tests is read by the worker."""
    if path.is_dir():
        return path.resolve()
    return read_text(path) if option == "statement" else source_of(path)


def _folder_content(task: Task, folder: Path, sources: Sources) -> object:
    """What the task was made from, however the folder's path was spelled."""
    files = []
    for path in ({"inputs": folder / DEFAULT_INPUTS} | sources.files()).values():
        parts = sorted(it for it in path.rglob("*") if it.suffix != ".pyc") if path.is_dir() else [path]
        files.append([(part.name, sha256(part.read_bytes()).hexdigest()) for part in parts if part.is_file()])
    candidates = [(it.index, Path(it.path).name, it.program.source) for it in task.candidates]
    return candidates, files, repr(task.harness.helpers), task.reference and task.reference.program.source


def _portable(task: Task) -> Task:
    """Without compiled code, which suits one interpreter only."""
    fresh: dict[Program, Program] = {}

    def copy(candidate: Candidate) -> Candidate:
        return replace(candidate, program=fresh.setdefault(candidate.program, replace(candidate.program)))

    return replace(
        task, candidates=list(map(copy, task.candidates)), reference=task.reference and copy(task.reference)
    )
