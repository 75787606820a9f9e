"""The last run in a directory, kept so that `select` and `show` can continue from it."""

import json
import os
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.files import write_atomically

FORMAT = 1
_FOLDER = Path(".behavsel")
_MARKER = _FOLDER / ".gitignore"
# These run code outside a candidate's limits, or open files to it.
_POWERFUL = ("python", "driver", "prelude", "data")


@dataclass(frozen=True)
class SavedRun:
    command: str
    folder: str
    options: dict[str, Any]
    results: dict[str, Any]
    first_pick: str | None = None  # Its path.


def _path(command: str) -> Path:
    return _FOLDER / f"{command}.json"


def _seal() -> str:
    """Nobody can set a change time, so a run that came with a download or a clone cannot match it."""
    status = _MARKER.lstat()
    return f"{status.st_ino}:{status.st_ctime_ns}"


def forget(*commands: str) -> None:
    for command in commands:
        if not _FOLDER.is_symlink():
            with suppress(OSError):
                _path(command).unlink()


def save(run: SavedRun) -> None:
    if any(path.is_symlink() for path in (_FOLDER, _MARKER, _path(run.command))):
        raise OSError(0, "it holds a symbolic link", str(_FOLDER))
    _FOLDER.mkdir(exist_ok=True)
    with suppress(FileExistsError), _MARKER.open("x") as marker:
        marker.write("*\n")
    write_atomically(_path(run.command), json.dumps({"format": FORMAT, "seal": _seal(), **vars(run)}))


def last(*commands: str) -> SavedRun | None:
    """The run of the first of these commands that left one."""
    path = next((path for path in map(_path, commands) if path.is_file()), None)
    if path is None:
        return None
    advice = "Name the folder, or run `behavsel cluster` again."
    if not os.access(_FOLDER, os.W_OK):
        raise UsageError(f"{_FOLDER} is read-only, so the run in it may not be the last. Name the folder.")
    try:
        saved = json.loads(path.read_bytes())
        if saved["format"] != FORMAT:
            raise UsageError(
                f"{path} is in format {saved['format']}, which this version cannot read. {advice}"
            )
        made_here = _MARKER.exists() and saved["seal"] == _seal()
        options, results = dict(saved["options"]), dict(saved["results"]) if made_here else {}
        run = SavedRun(str(saved["command"]), str(saved["folder"]), options, results, saved.get("first_pick"))
    except (ValueError, TypeError, KeyError, RecursionError):
        raise UsageError(f"{path} is damaged. {advice}") from None
    powerful = [name for name in _POWERFUL if name in options]
    if powerful and not made_here:
        raise UsageError(f"{path} was copied from elsewhere, so its --{powerful[0]} is not trusted. {advice}")
    return run
