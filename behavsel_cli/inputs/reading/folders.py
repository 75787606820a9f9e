"""Lists folders, and tells files apart."""

import os
import re
from collections.abc import Iterable, Sequence
from pathlib import Path

from behavsel_cli.errors import UsageError

_NAMES_LISTED = 8


def natural_key(name: str) -> tuple[list[str | int], str]:
    """Sorts `run_2` before `run_10`."""
    parts = re.split(r"([0-9]+)", name.casefold())
    return [int(part) if position % 2 else part for position, part in enumerate(parts)], name


def list_folder(folder: Path) -> list[os.DirEntry[str]]:
    """In natural order, without the hidden files that editors and macOS leave."""
    try:
        with os.scandir(folder) as entries:
            visible = [entry for entry in entries if not entry.name.startswith(".")]
    except OSError as error:
        raise UsageError(f"{folder}: can't read the folder: {error.strerror}") from None
    return sorted(visible, key=lambda entry: natural_key(entry.name))


def listed(names: Sequence[str]) -> str:
    more = len(names) - _NAMES_LISTED
    return ", ".join(names[:_NAMES_LISTED]) + f" and {more} more" * (more > 0)


def file_identities(paths: Iterable[os.PathLike[str]]) -> set[tuple[int, int]]:
    """The same for every spelling of a path and every link to it. A missing file has none."""
    identities = set()
    for path in paths:
        try:
            status = os.stat(path)
        except OSError:
            continue
        identities.add((status.st_dev, status.st_ino))
    return identities
