"""`select(write=...)`, which saves the first pick."""

from dataclasses import dataclass, fields
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.features.select.result import SelectResult
from behavsel_cli.files import write_source
from behavsel_cli.inputs.reading.folders import file_identities


@dataclass(frozen=True, kw_only=True)
class PickOptions(SelectOptions):
    write: Path | str | None = None


def write_pick(result: SelectResult, options: PickOptions) -> None:
    if not (options.write and result.solution) or result.agreement < options.min_agreement:
        return
    given = [getattr(options, it.name) for it in fields(SelectOptions)]
    read = [*(Path(it.path) for it in result.candidates), *(it for it in given if isinstance(it, Path))]
    if file_identities([Path(options.write)]) & file_identities(read):
        raise UsageError(f"write: {options.write} is also an input, which would be lost. Name another file.")
    write_source(Path(options.write), result.solution)
