"""Reads a batch's samples and tasks files."""

import json
from array import array
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from behavsel_cli.errors import UsageError
from behavsel_cli.features.batch.lines import Spool, read_records
from behavsel_cli.features.batch.records import TaskId
from behavsel_cli.inputs.reading.folders import list_folder, listed
from behavsel_cli.model.limits import LARGEST_SOURCE, MEGABYTE

# Nothing else is kept, so a benchmark's hidden tests and solutions can't reach the selection.
SOURCE_FIELDS = ("statement", "tests", "generator", "validator", "checker")
OPTION_FIELDS = ("inputs", "examples", "guesses", *SOURCE_FIELDS, "same", "rtol", "unordered", "extra")
_TASK_FIELDS = ("entry_point", "prompt", *OPTION_FIELDS)
_TEXT_FIELDS = ("entry_point", "prompt", "reference", *SOURCE_FIELDS)
_WHOLE, _COMPLETION = b"w", b"c"


class TaskLine(NamedTuple):
    fields: dict[str, Any]
    place: str
    problem: str = ""


class TasksFile:
    """Tasks are found by their id as text, so that 7 and "7" are one task."""

    def __init__(self, path: Path, with_references: bool) -> None:
        self.path = path
        self.ids: dict[str, TaskId] = {}
        self.has_references = False
        self._lines: dict[str, tuple[int, int]] = {}
        self._spool = Spool()
        wanted = _TASK_FIELDS + ("reference",) * with_references
        for number, record in read_records(path):
            name = str(record["task_id"])
            if name in self.ids:
                raise UsageError(
                    f"{path}:{number}: the task {name} is already on line {self._lines[name][0]}. "
                    "--tasks takes one line for each task; the samples go before it"
                )
            fields = {key: record[key] for key in wanted if record.get(key) is not None}
            self.has_references |= "reference" in fields
            self.ids[name] = record["task_id"]
            self._lines[name] = number, self._spool.add(json.dumps(fields).encode())
        self._spool.flush()
        if not self.ids:
            raise UsageError(f"{path}: there are no tasks here; give one JSON object on each line")

    def line(self, name: str) -> TaskLine:
        if name not in self.ids:
            return TaskLine({}, name, f"{self.path} has no task {name}; add a line for it")
        number, piece = self._lines[name]
        fields, place = json.loads(self._spool[piece]), f"{self.path}:{number}"
        for key in _TEXT_FIELDS:
            if not isinstance(fields.get(key, ""), str):
                return TaskLine({}, place, f"{place}: '{key}' must be a string")
        return TaskLine(fields, place)


class SamplesFile:
    """A task's samples may be anywhere in the file. Memory holds 16 bytes for each."""

    def __init__(self, path: Path) -> None:
        self.ids: dict[str, TaskId] = {}
        self.problems: dict[str, str] = {}
        self.has_completions = False
        self._pieces: dict[str, array[int]] = {}
        self._spool = Spool()
        for number, record in read_records(path):
            name = str(record["task_id"])
            if name not in self.ids:
                self.ids[name], self._pieces[name] = record["task_id"], array("q")
            piece, problem = self._piece(record)
            self._pieces[name].append(self._spool.add(piece))
            if problem:
                self.problems.setdefault(name, f"{path}:{number}: {problem}")
        self._spool.flush()
        if not self.ids:
            raise UsageError(f"{path}: there are no samples here; give one JSON object on each line")
        if len(self.problems) == len(self.ids):
            raise UsageError(next(iter(self.problems.values())))

    def _piece(self, record: dict[str, Any]) -> tuple[bytes, str]:
        """A sample that is null, as when a model gave no reply, is an empty program that keeps its place."""
        kind, text = _WHOLE, record.get("solution")
        if text is None and record.get("completion") is not None:
            kind, text, self.has_completions = _COMPLETION, record["completion"], True
        if text is None:
            given = "solution" in record or "completion" in record
            return (
                kind,
                "" if given else f"a sample needs 'solution' or 'completion', not {listed([*record])}",
            )
        if not isinstance(text, str):
            return kind, "a sample must be a string; for several, repeat the task_id on a line each"
        if len(text) > LARGEST_SOURCE:
            return kind, f"the sample is longer than the limit of {LARGEST_SOURCE // MEGABYTE} MB"
        return kind + text.encode(errors="surrogatepass"), ""

    def sources(self, name: str, prompt: str) -> list[str]:
        pieces: Sequence[int] = self._pieces.get(name, ())
        return [
            prompt * piece.startswith(_COMPLETION) + piece[1:].decode(errors="surrogatepass")
            for piece in map(self._spool.__getitem__, pieces)
        ]


def task_folders(root: Path, tasks: TasksFile | None) -> dict[str, Path]:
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
