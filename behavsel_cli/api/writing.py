"""`select(write=...)`, which saves the first pick."""

from dataclasses import dataclass
from pathlib import Path

from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.result import SelectResult
from behavsel_cli.files import write_source
from behavsel_cli.tasks.outputs import check_output, files_read
from behavsel_cli.tasks.task import Task


@dataclass(frozen=True, kw_only=True)
class PickOptions(SelectOptions):
    write: Path | str | None = None


def check_write(options: PickOptions, task: Task) -> None:
    if options.write:
        given = {name: it for name, it in vars(options).items() if isinstance(it, Path) and name != "write"}
        check_output(Path(options.write), *files_read(task, given), option="write:")


def write_pick(result: SelectResult, options: PickOptions) -> None:
    if options.write and result.solution and result.agreement >= options.min_agreement:
        write_source(Path(options.write), result.solution)
