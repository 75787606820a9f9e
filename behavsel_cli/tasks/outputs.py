"""Keeps an output file from replacing a file that is read."""

from collections.abc import Mapping
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.folders import file_identities
from behavsel_cli.tasks.task import Task


def check_output(output: Path | None, *read: Path | None, option: str = "--output") -> None:
    if output and file_identities([output]) & file_identities([path for path in read if path]):
        raise UsageError(f"{option} {output} is also an input, which would be lost. Name another file.")


def files_read(task: Task, given: Mapping[str, Path], extensible: bool = True) -> list[Path]:
    """`given` are the options that name files. The `extensible` are those that answers may be added to."""
    from behavsel_cli.tasks.loading import DEFAULT_INPUTS

    folder = task.folder or Path()
    named = {"inputs": folder / DEFAULT_INPUTS, **given}
    return [
        *(Path(it.path) for it in task.candidates),
        *(folder / name for name, _ in task.harness.helpers),
        *(path for name, path in named.items() if extensible or name not in ("inputs", "examples")),
    ]
