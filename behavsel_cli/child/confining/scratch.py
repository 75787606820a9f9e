"""Measuring and emptying the folder that children write in, whatever they left there."""

from __future__ import annotations

import os

_ENTRY_COST = 32 << 10  # So that a heap of empty files reaches the quota too.
_MOST_UNMEASURED = 3


def exceeds(quota: int, child: int, thorough: bool) -> bool:
    used, folders = 0, ["."]
    while folders:
        try:
            with os.scandir(folders.pop()) as entries:
                for entry in entries:
                    used += _ENTRY_COST + _size_of(entry)
                    if used > quota:
                        return True
                    if entry.is_dir(follow_symlinks=False):
                        folders.append(entry.path)
        except (FileNotFoundError, NotADirectoryError):
            continue  # The child is still changing it.
        except OSError:
            return True  # Nested too deeply to measure.
    unlinked = _unlinked(child)
    if used + sum(unlinked.values()) > quota:
        return True
    return thorough and len(_mapped_and_unlinked(child) - unlinked.keys()) > _MOST_UNMEASURED


def _size_of(entry: os.DirEntry[str]) -> int:
    try:
        return entry.stat(follow_symlinks=False).st_size
    except FileNotFoundError:
        return 0


def _unlinked(child: int) -> dict[int, int]:
    """The size, by inode, of each file that only a descriptor keeps alive."""
    sizes = {}
    try:
        names = os.listdir(f"/proc/{child}/fd")
    except OSError:
        return {}
    for name in names:
        try:
            file = os.stat(f"/proc/{child}/fd/{name}")
        except OSError:
            continue
        if file.st_nlink == 0:
            sizes[file.st_ino] = file.st_size
    return sizes


def _mapped_and_unlinked(child: int) -> set[int]:
    """A mapping keeps a whole file alive too. Only root can see its size, so these are counted."""
    here = os.getcwdb()
    try:
        with open(f"/proc/{child}/maps", "rb") as maps:
            return {int(line.split()[4]) for line in maps if line.endswith(b"(deleted)\n") and here in line}
    except OSError:
        return set()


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
