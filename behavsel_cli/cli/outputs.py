"""Keeps an output file from replacing a file that the command reads."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.load.folders import file_identities
from behavsel_cli.load.inputs import JSON_SUFFIXES
from behavsel_cli.model.tasks import Sources, Task
from behavsel_cli.workflows.tasks import DEFAULT_INPUTS, folder_of


def check_output(output: Path | None, *read: Path | None, option: str = "--output") -> None:
    if output and file_identities([output]) & file_identities([path for path in read if path]):
        raise UsageError(f"{option} {output} is also an input, which would be lost. Name another file.")


def check_outputs(options: Mapping[str, Any], sources: Sources, task: Task, target: Path) -> None:
    """Every file that a run on candidates would write. Answers are added to a file, so they may share one."""
    programs = [Path(candidate.path) for candidate in task.candidates]
    programs += [folder_of(target) / name for name, _ in task.harness.helpers]
    fixed = (*programs, sources.reference, sources.prelude, sources.driver, sources.guesses)
    inputs = sources.inputs or folder_of(target) / DEFAULT_INPUTS
    taken: dict[Path, str] = {}
    for name in ("output", "save_inputs", "save_answers", "html", "junit"):
        if not options.get(name):
            continue
        path, option = Path(options[name]), f"--{name.replace('_', '-')}"
        if path.is_dir():
            raise UsageError(f"{option} {path}: that is a folder. Name the file to write.")
        added_to = name == "save_answers"
        check_output(path, *fixed, *(() if added_to else (inputs, sources.examples)), option=option)
        if name.startswith("save_") and path.suffix.lower() in JSON_SUFFIXES:
            raise UsageError(f"{option} {path}: it does not write JSON. Name it {path.with_suffix('.yaml')}.")
        if (path.is_file() or not path.exists()) and taken.setdefault(path.resolve(), option) != option:
            raise UsageError(
                f"{taken[path.resolve()]} and {option} both name {path}. Give each its own file."
            )
