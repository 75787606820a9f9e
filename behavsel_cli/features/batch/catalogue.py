"""A batch's tasks, each loaded when its turn comes."""

import json
import os
import re
from collections.abc import Iterator
from dataclasses import replace
from fnmatch import fnmatchcase
from hashlib import sha256
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.features.batch.files import SamplesFile, TaskLine, TasksFile, task_folders
from behavsel_cli.features.batch.picking import fault_text
from behavsel_cli.features.batch.records import BatchTask, Plan, TaskId
from behavsel_cli.inputs.reading.folders import list_folder, listed
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.tasks.candidates import DEFAULT_GLOB, load_candidates
from behavsel_cli.tasks.loading import DEFAULT_INPUTS, load_task
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.task import Task
from behavsel_cli.version import __version__

_PER_TASK = ("inputs", "examples", "guesses", "reference")
_NUMBERED_GLOB = "[0-9]*.py"


class Catalogue:
    """`ids` has every task by name, in the output's order: the tasks file's, then the samples'."""

    def __init__(self, samples: Path, tasks: Path | None, plan: Plan) -> None:
        self._sources, self._plan = plan.options, plan
        self._options = _options_text(plan)
        self._tasks = TasksFile(tasks, with_references=plan.options.ask > 0) if tasks else None
        self._folders = task_folders(samples, self._tasks) if samples.is_dir() else {}
        self._check_options(samples)
        self._samples = None if self._folders else SamplesFile(samples)
        sampled = self._samples.ids if self._samples else {name: name for name in self._folders}
        if self._tasks is None and self._samples and self._samples.has_completions:
            raise UsageError(f"{samples}: a 'completion' follows its task's prompt. Give --tasks FILE.")
        if self._tasks and sampled.keys().isdisjoint(self._tasks.ids):
            raise UsageError(
                f"{samples} and {tasks} have no task in common: the first has {next(iter(sampled))}, "
                f"the second {next(iter(self._tasks.ids))}. Give the tasks that the samples were made for."
            )
        known = self._tasks.ids if self._tasks else {}
        self.ids: dict[str, TaskId] = known | {name: it for name, it in sampled.items() if name not in known}

    def _check_options(self, samples: Path) -> None:
        if self._sources.glob and not self._folders:
            raise UsageError(f"--glob chooses files in task folders, and {samples} is not a folder.")
        for option in _PER_TASK:
            name = getattr(self._sources, option)
            if name and not self._folders:
                raise UsageError(
                    f"--{option} names a file in each task folder. With a samples file, "
                    f"give each task's '{option}' in --tasks."
                )
            if name and not self._any_folder_has(name):
                raise UsageError(
                    f"--{option} {name}: no task folder in {samples} has it. Give its name inside them."
                )

    def _any_folder_has(self, name: Path | str) -> bool:
        return any(os.path.exists(folder / name) for folder in self._folders.values())

    def notices(self) -> Iterator[str]:
        """About what the user may expect to be used, and is not."""
        for option in ("examples", "guesses"):
            if not getattr(self._sources, option) and self._any_folder_has(f"{option}.txt"):
                yield f"The folders' {option}.txt is not used. To use it, give --{option} {option}.txt."
        answerable = self._sources.reference or (self._tasks and self._tasks.has_references)
        if self._plan.options.ask and not answerable:
            yield "No task has a reference, and a batch never prompts, so --ask asks nothing."

    def matching(self, patterns: list[str]) -> list[str]:
        """All the tasks, if there is no pattern."""
        chosen: set[str] = set()
        for pattern in patterns:
            found = [pattern] if pattern in self.ids else [it for it in self.ids if fnmatchcase(it, pattern)]
            if not found:
                raise UsageError(f"--only {pattern}: no task matches. There are {listed([*self.ids])}.")
            chosen.update(found)
        return [name for name in self.ids if name in chosen or not patterns]

    def load(self, name: str) -> BatchTask:
        fields, place, problem = self._tasks.line(name) if self._tasks else TaskLine({}, name)
        samples: list[str] | Task = []
        content: object = ()
        our_fault = False
        prompt = fields.pop("prompt", "")
        statement = fields.pop("statement", prompt)
        if statement and self._plan.statements:
            fields["statement"] = statement
        if self._samples:
            content = samples = self._samples.sources(name, prompt)
            problem = problem or self._samples.problems.get(name, "")
        elif name in self._folders:
            folder = self._folders[name]
            try:
                sources = self._sources_in(folder, fields.get("entry_point"))
                samples = _portable(load_task(folder, sources))
                content = _folder_content(samples, folder, sources)
            except UsageError as error:
                samples, problem = self._bare_candidates(folder), problem or str(error)
            except Exception as error:
                samples, problem, our_fault = self._bare_candidates(folder), fault_text(error), True
        described = json.dumps([self._options, name, fields, content, bool(problem)])
        digest = sha256(described.encode()).hexdigest()[:32]
        return BatchTask(self.ids[name], digest, samples, fields, place, problem, our_fault)

    def _sources_in(self, folder: Path, entry: str | None = None) -> Sources:
        def own(name: object) -> Path | None:
            return folder / name if isinstance(name, Path) and (folder / name).exists() else None

        given = self._sources
        return replace(
            given,
            inputs=own(given.inputs),
            examples=own(given.examples),
            guesses=own(given.guesses),
            reference=own(given.reference),
            entry=given.entry or entry,
            glob=self._glob_for(folder),
        )

    def _glob_for(self, folder: Path) -> str:
        """EvalPlus names a task's samples 0.py, 1.py and so on."""
        if self._sources.glob:
            return self._sources.glob
        names = [entry.name for entry in list_folder(folder)]
        numbered = any(re.fullmatch(r"[0-9]+\.py", name) for name in names)
        usual = any(fnmatchcase(name, DEFAULT_GLOB) for name in names)
        return _NUMBERED_GLOB if numbered and not usual else DEFAULT_GLOB

    def _bare_candidates(self, folder: Path) -> list[str] | Task:
        """So that a task that can't be run still has a program to show."""
        try:
            sources = self._sources_in(folder)
            hidden = sources.files().values()
            candidates = load_candidates(folder, self._glob_for(folder), hidden)
        except Exception:
            return []  # The reason is already in its message.
        return _portable(Task(candidates, [], self._plan.harness))


def _options_text(plan: Plan) -> str:
    """Every option that can change a result. Where tasks run, and how many at once, can't."""
    data = [
        (str(path), path.stat().st_size, path.stat().st_mtime_ns)
        for folder in plan.harness.data
        for path in sorted(folder.rglob("*"))
        if os.path.isfile(path)
    ]
    options = (
        __version__,
        plan.harness,
        replace(plan.options, min_agreement=0),
        replace(plan.settings, jobs=None),
        data,
    )
    return sha256(ascii(options).encode()).hexdigest()


def _folder_content(task: Task, folder: Path, sources: Sources) -> object:
    """What the task was made from, however the folder's path was spelled."""
    files = []
    for path in ({"inputs": folder / DEFAULT_INPUTS} | sources.files()).values():
        parts = sorted(path.iterdir()) if path.is_dir() else [path]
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
