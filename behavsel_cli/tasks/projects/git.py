"""Asks git, in ways that neither change a repository nor run what its configuration names."""

import os
import subprocess
from pathlib import Path

from behavsel_cli.errors import UsageError

_ENVIRONMENT = {"GIT_OPTIONAL_LOCKS": "0", "GIT_NO_LAZY_FETCH": "1", "LC_ALL": "C"}
# A hook of the user's sets these, and they would point every command at its repository.
_INHERITED_PLACES = ("GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_PREFIX", "GIT_COMMON_DIR")


class GitError(UsageError):
    """Its text is git's own reason."""


def git(folder: Path, *words: str | Path, given: bytes = b"") -> bytes:
    environment = {name: value for name, value in os.environ.items() if name not in _INHERITED_PLACES}
    command = ["git", "-C", folder, "-c", "core.fsmonitor=false", *words]
    try:
        done = subprocess.run(command, input=given, capture_output=True, env=environment | _ENVIRONMENT)
    except FileNotFoundError:
        raise UsageError("Versions of a project need git, which is not installed.") from None
    if done.returncode:
        reasons = (line.partition(": ")[2] or line for line in os.fsdecode(done.stderr).splitlines())
        raise GitError("; ".join(reasons))
    return done.stdout


def listed_by(folder: Path, *words: str | Path) -> list[str]:
    return [os.fsdecode(name) for name in git(folder, *words).split(b"\0") if name]


def place_in_repository(folder: Path) -> str | None:
    """Such as `libs/core/`; empty at the top. None if git does not track the folder."""
    try:
        prefix = os.fsdecode(git(folder, "rev-parse", "--show-prefix")).rstrip("\n")
    except GitError:
        return None
    return prefix if listed_by(folder, "ls-files", "-z") else None
