"""Keeps an output file from replacing a file that the command reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from behavsel_cli.cli.reports import Terminal
from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.folders import file_identities
from behavsel_cli.tasks.task import Task

_READ = "inputs examples guesses tests statement generator validator checker prelude driver reference".split()  # noqa: SIM905


def check_output(output: Path | None, *read: Path | None, option: str = "--output") -> None:
    if output and file_identities([output]) & file_identities([path for path in read if path]):
        raise UsageError(f"{option} {output} is also an input, which would be lost. Name another file.")


class Guarding(Terminal):
    """Checks the command's output files as soon as it is known which files the task reads."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.options = options

    def loaded(self, task: Task) -> None:
        _check_outputs(self.options, task)


def _check_outputs(options: Mapping[str, Any], task: Task) -> None:
    """Answers are added to a file, so they may share one with the inputs or examples."""
    from behavsel_cli.inputs.reading.inputs_file import JSON_SUFFIXES
    from behavsel_cli.tasks.loading import DEFAULT_INPUTS

    folder = task.folder or Path()
    read = {name: Path(options[name]) for name in _READ if options.get(name)}
    extensible = [read.pop("inputs", folder / DEFAULT_INPUTS), read.pop("examples", None)]
    fixed = [*(Path(it.path) for it in task.candidates), *(folder / name for name, _ in task.harness.helpers)]
    fixed += read.values()
    taken: dict[Path, str] = {}
    for name in ("output", "write", "save_inputs", "save_answers", "html", "junit"):
        if not options.get(name):
            continue
        path, option = Path(options[name]), f"--{name.replace('_', '-')}"
        if path.is_dir():
            raise UsageError(f"{option} {path}: that is a folder. Name the file to write.")
        added_to = name == "save_answers"
        check_output(path, *fixed, *(() if added_to else extensible), option=option)
        if name.startswith("save_") and path.suffix.lower() in JSON_SUFFIXES:
            raise UsageError(f"{option} {path}: it does not write JSON. Name it {path.with_suffix('.yaml')}.")
        if (path.is_file() or not path.exists()) and taken.setdefault(path.resolve(), option) != option:
            raise UsageError(
                f"{taken[path.resolve()]} and {option} both name {path}. Give each its own file."
            )
