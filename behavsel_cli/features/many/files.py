"""Reads the samples and the tasks."""

import json
import pickle
from array import array
from collections import defaultdict
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

from behavsel_cli.errors import UsageError
from behavsel_cli.features.many.fields import SAMPLE_FIELDS, FieldNames, as_text
from behavsel_cli.features.many.options import Rows
from behavsel_cli.features.many.records import TaskId
from behavsel_cli.features.many.rows import name_of, read_rows
from behavsel_cli.features.many.spool import Spool
from behavsel_cli.inputs.reading.folders import list_folder, listed
from behavsel_cli.model.limits import LARGEST_SOURCE, MEGABYTE
from behavsel_cli.model.programs import Completion

FieldFilter = Callable[[Mapping[str, Any]], dict[str, Any]]

_TEXT_FIELDS = "entry_point prompt statement starter_code reference generator validator checker prelude same"
_TYPES = {
    **dict.fromkeys(_TEXT_FIELDS.split(), (str, "a string")),
    **dict.fromkeys(("stdin", "unordered"), (bool, "true or false")),
}


class TaskRow(NamedTuple):
    fields: dict[str, Any]
    place: str
    problem: str = ""


class Tasks:
    """Found by their id as text, so that 7 and "7" are one task. Only the fields that `kept` gives stay."""

    def __init__(self, name: str, kept: FieldFilter) -> None:
        self.name, self._kept = name, kept
        self.ids: dict[str, TaskId] = {}
        self.field_names: set[str] = set()
        self._rows: dict[str, tuple[str, int]] = {}
        self._spool = Spool()

    @classmethod
    def read(cls, rows: Rows, names: FieldNames, kept: FieldFilter) -> "Tasks":
        tasks = cls(name_of(rows, "tasks"), kept)
        for position, (place, content) in enumerate(read_rows(rows, "tasks")):
            row = names.renamed(content)
            task_id = _checked_id(row.get("task_id", position), place)
            if str(task_id) in tasks.ids:
                raise UsageError(
                    f"{place}: the task {task_id} is already at {tasks.row(str(task_id)).place}. "
                    "--tasks takes one row for each task; the samples go before it"
                )
            tasks.add(task_id, row, place)
        if not tasks.ids:
            raise UsageError(f"{tasks.name}: there are no tasks here; give one JSON object on each line")
        return tasks

    def add(self, task_id: TaskId, row: Mapping[str, Any], place: str) -> None:
        fields = self._kept({name: as_text(value) for name, value in row.items() if value is not None})
        self.field_names.update(fields)
        self.ids[str(task_id)] = task_id
        self._rows[str(task_id)] = place, self._spool.add(pickle.dumps(fields))

    def row(self, name: str) -> TaskRow:
        if name not in self.ids:
            return TaskRow({}, name, f"{self.name} has no task {name}; add a line for it")
        place, piece = self._rows[name]
        fields = pickle.loads(self._spool[piece])
        for key, (kind, wording) in _TYPES.items():
            if key in fields and not isinstance(fields[key], kind):
                return TaskRow({}, place, f"{place}: '{key}' must be {wording}")
        return TaskRow(fields, place)

    def with_prompt(self, prompt: str, place: str) -> TaskId:
        """The task whose prompt has all these lines: tools often leave out its examples."""
        lines = _lines(prompt)
        found = set.intersection(*(self._by_line[line] for line in lines)) if lines else set()
        if len(found) > 1:
            found = {name for name in found if self._prompt_lines(name) == lines}
        if len(found) != 1:
            raise UsageError(
                f"{place}: the row has no 'task_id', and its prompt is not that of one task in {self.name}. "
                "If the id has another name, give --field task_id=NAME"
            )
        return self.ids[found.pop()]

    @cached_property
    def _by_line(self) -> dict[str, set[str]]:
        index = defaultdict(set)
        for name in self.ids:
            for line in self._prompt_lines(name):
                index[line].add(name)
        return index

    def _prompt_lines(self, name: str) -> set[str]:
        return _lines(self.row(name).fields.get("prompt", ""))


class Samples:
    """A task's samples may be anywhere in the file. With no tasks given, its first row describes it."""

    def __init__(self, rows: Rows, names: FieldNames, tasks: Tasks | None, kept: FieldFilter) -> None:
        self.name = name_of(rows, "samples")
        self.tasks, self._has_tasks = tasks or Tasks(self.name, kept), tasks is not None
        self.ids: dict[str, TaskId] = {}
        self.problems: dict[str, str] = {}
        self._pieces: dict[str, array[int]] = {}
        self._spool = Spool()
        self._by_prompt: dict[str, TaskId] = {}
        self._by_position = self._count = self._bodies_alone = 0
        for place, content in read_rows(rows, "samples"):
            self._add(names.renamed(content), place)
        self._check()

    def _add(self, row: dict[str, Any], place: str) -> None:
        prompt = row["prompt"] if isinstance(row.get("prompt"), str) else None
        task_id = self._id_of(row, prompt, place)
        name = str(task_id)
        if name not in self.ids:
            self.ids[name], self._pieces[name] = task_id, array("q")
            if not self._has_tasks:
                self.tasks.add(task_id, row, place)
        kind = "completion" if row.get("solution") is None and "completion" in row else "solution"
        texts, problem = _texts(row, kind)
        if problem:
            self.problems.setdefault(name, f"{place}: {problem}")
        self._pieces[name].append(self._spool.add(pickle.dumps((kind == "completion", prompt, texts))))
        self._count += len(texts)
        if kind == "completion" and not self._has_tasks and "prompt" not in self.tasks.field_names:
            self._bodies_alone += sum(text.lstrip("\n").startswith((" ", "\t")) for text in texts)

    def _id_of(self, row: Mapping[str, Any], prompt: str | None, place: str) -> TaskId:
        """Without an id, a row goes by its prompt. A list of samples with neither goes by its position."""
        if "task_id" in row:
            return _checked_id(row["task_id"], place)
        if prompt is not None:
            if prompt not in self._by_prompt:
                known = self.tasks.with_prompt(prompt, place) if self._has_tasks else len(self.ids)
                self._by_prompt[prompt] = known
            return self._by_prompt[prompt]
        if not any(isinstance(_as_list(row.get(kind)), list) for kind in SAMPLE_FIELDS):
            raise UsageError(
                f"{place}: the row needs a 'task_id'. If it has another name, give --field task_id=NAME"
            )
        self._by_position += 1
        return self._ids_in_order.get(self._by_position - 1, self._by_position - 1)

    @cached_property
    def _ids_in_order(self) -> dict[int, TaskId]:
        return dict(enumerate(self.tasks.ids.values())) if self._has_tasks else {}

    def _check(self) -> None:
        if not self.ids:
            raise UsageError(f"{self.name}: there are no samples here; give one JSON object on each line")
        if len(self.problems) == len(self.ids):
            raise UsageError(next(iter(self.problems.values())))
        if self._by_position not in (0, len(self.tasks.ids)):
            raise UsageError(
                f"{self.name}: rows with no 'task_id' are matched with the tasks in order, but there are "
                f"{self._by_position:,} of them, and {len(self.tasks.ids):,} tasks."
            )
        if self._bodies_alone * 2 > self._count:
            raise UsageError(f"{self.name}: a 'completion' follows its task's prompt. Give --tasks FILE.")

    def of_task(self, name: str, task_prompt: str) -> list[str | Completion]:
        samples: list[str | Completion] = []
        for piece in self._pieces.get(name, ()):
            completes, own_prompt, texts = pickle.loads(self._spool[piece])
            prompt = completes and (task_prompt or own_prompt)
            samples += [Completion(prompt, text) if prompt and text else text for text in texts]
        return samples


def _texts(row: Mapping[str, Any], kind: str) -> tuple[list[str], str]:
    """The row's samples, and what is wrong with them. A null is an empty program that keeps its place."""
    if kind not in row:
        advice = "Name its field, as in --field solution=NAME"
        return [""], f"a sample needs 'solution' or 'completion', not {listed([*row])}. {advice}"
    given = _as_list(row[kind])
    texts = ["" if it is None else it for it in (given if isinstance(given, list) else [given])]
    if not all(isinstance(text, str) for text in texts):
        advice = f"To reach inside it, give --field {kind}=NAME.PART"
        return [""] * len(texts), f"a sample must be a string, or a list of strings. {advice}"
    if any(len(text) > LARGEST_SOURCE for text in texts):
        return [""] * len(texts), f"the sample is longer than the limit of {LARGEST_SOURCE // MEGABYTE} MB"
    return texts, ""


def _as_list(value: Any) -> Any:
    """Tables often hold a list as JSON text."""
    if isinstance(value, str) and value.startswith('["'):
        with suppress(ValueError, RecursionError):
            return json.loads(value)
    return list(value) if isinstance(value, tuple) else value


def _checked_id(task_id: object, place: str) -> TaskId:
    if not isinstance(task_id, str | int) or isinstance(task_id, bool):
        raise UsageError(f"{place}: the row needs a 'task_id' that is a string or a whole number")
    return task_id


def _lines(text: str) -> set[str]:
    return {line.strip() for line in text.splitlines()} - {""}


def task_folders(root: Path, tasks: Tasks | None) -> dict[str, Path]:
    """By task. A folder has its task's name, with `_` for each `/`."""
    names = {name.replace("/", "_"): name for name in tasks.ids} if tasks else {}
    folders = {
        names.get(entry.name, entry.name): root / entry.name
        for entry in list_folder(root)
        if entry.is_dir() and entry.name != "__pycache__"
    }
    if not folders:
        raise UsageError(
            f"{root}: there are no task folders here. For one task, use `behavsel select {root}`"
        )
    return folders
