"""Checks a command's output files before anything is run."""

from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from threading import Thread
from typing import Any

from behavsel_cli.cli.reports import Terminal
from behavsel_cli.errors import UsageError
from behavsel_cli.tasks.outputs import check_output, files_read
from behavsel_cli.tasks.task import Task

_READ = "inputs examples guesses tests statement generator validator checker prelude driver reference".split()  # noqa: SIM905


class Guarding(Terminal):
    """Checks the command's output files as soon as it is known which files the task reads."""

    def __init__(self, options: Mapping[str, Any]) -> None:
        super().__init__()
        self.options = options

    def loaded(self, task: Task) -> None:
        _check_outputs(self.options, task)
        if not self.options.get("json"):  # Rich is slow to load, and the programs are about to be waited for.
            Thread(target=import_module, args=("behavsel_cli.report.terminal",)).start()


def _check_outputs(options: Mapping[str, Any], task: Task) -> None:
    """Answers are added to a file, so they may share one with the inputs or examples."""
    from behavsel_cli.inputs.reading.inputs_file import JSON_SUFFIXES

    given = {name: Path(options[name]) for name in _READ if options.get(name)}
    taken: dict[Path, str] = {}
    for name in ("output", "write", "save_inputs", "save_answers", "html", "junit"):
        if not options.get(name):
            continue
        path, option = Path(options[name]), f"--{name.replace('_', '-')}"
        if path.is_dir():
            raise UsageError(f"{option} {path}: that is a folder. Name the file to write.")
        check_output(path, *files_read(task, given, extensible=name != "save_answers"), option=option)
        if name.startswith("save_") and path.suffix.lower() in JSON_SUFFIXES:
            raise UsageError(f"{option} {path}: it does not write JSON. Name it {path.with_suffix('.yaml')}.")
        if (path.is_file() or not path.exists()) and taken.setdefault(path.resolve(), option) != option:
            raise UsageError(
                f"{taken[path.resolve()]} and {option} both name {path}. Give each its own file."
            )
