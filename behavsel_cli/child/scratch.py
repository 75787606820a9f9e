"""Measuring and emptying the folder that children write in, whatever they left there."""

from __future__ import annotations

import os

_ENTRY_COST = 32 << 10  # So that a heap of empty files reaches the quota too.


def exceeds(quota: int, child: int) -> bool:
    used, folders = 0, ["."]
    try:
        while folders:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    used += _ENTRY_COST + entry.stat(follow_symlinks=False).st_size
                    if used > quota:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
    except (FileNotFoundError, NotADirectoryError):
        pass  # The child is still changing it.
    except OSError:
        return True  # Nested too deeply to measure.
    return used + _unlinked(child) > quota or _written(child) > 4 * quota


def _unlinked(child: int) -> int:
    try:
        held = [os.stat(f"/proc/{child}/fd/{name}") for name in os.listdir(f"/proc/{child}/fd")]
    except OSError:
        return 0
    return sum({file.st_ino: file.st_size for file in held if file.st_nlink == 0}.values())


def _written(child: int) -> int:
    """Catches files that only a memory mapping keeps alive."""
    try:
        with open(f"/proc/{child}/io", "rb") as counters:
            fields = counters.read().split()
    except OSError:
        return 0
    return int(fields[11]) - int(fields[13])


def empty() -> None:
    """Empties the current folder. It walks by chdir, since a tree can be deeper than a path is long."""
    entered: list[str] = []
    waiting = [_remove_files()]
    while waiting[-1] or entered:
        if waiting[-1]:
            entered.append(waiting[-1].pop())
            os.chdir(entered[-1])
            waiting.append(_remove_files())
        else:
            waiting.pop()
            os.chdir("..")
            os.rmdir(entered.pop())


def _remove_files() -> list[str]:
    folders = []
    for name in os.listdir():
        if os.path.isdir(name) and not os.path.islink(name):
            folders.append(name)
        else:
            os.unlink(name)
    return folders
