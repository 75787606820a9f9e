"""Keeps an output file from replacing a file that the command reads."""

from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.load.folders import file_identities


def check_output(output: Path | None, *read: Path | None, option: str = "--output") -> None:
    if output and file_identities([output]) & file_identities([path for path in read if path]):
        raise UsageError(f"{option} {output} is also an input, which would be lost. Name another file.")
