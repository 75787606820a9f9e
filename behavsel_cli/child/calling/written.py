"""The files that a call leaves in the scratch folder."""

from __future__ import annotations

import os

_NOT_RESULTS = (".", "tmp")  # Caches, and what `tempfile` named.


def take_written(folder: str, at_start: list[str], prefix: bytes = b"") -> bytes:
    """Names each new file, with its text, and removes it, so that the next call starts as this one did."""
    told = b""
    for name in sorted({*os.listdir(folder)}.difference(at_start)):
        path, shown = os.path.join(folder, name), prefix + os.fsencode(name)
        if name.startswith(_NOT_RESULTS) or os.path.islink(path):
            continue
        if os.path.isdir(path):
            told += take_written(path, [], shown + b"/")
        elif os.path.isfile(path):
            with open(path, "rb") as file:
                content = file.read()
            os.unlink(path)
            is_binary = b"\0" in content  # Equal pictures and archives need not have equal bytes.
            told += b"[writes %s]\n%s\n" % (shown, b"" if is_binary else content)
    return told


def take_named(folder: str, at_start: list[str], arguments: list[object]) -> str:
    """Only those that the caller asked for by name. Beside a result, the rest are logs and caches."""
    new = set(os.listdir(folder)).difference(at_start)
    if not new:
        return ""
    paths = [os.fspath(it) for it in arguments if isinstance(it, (str, os.PathLike))]
    named = {os.path.normpath(path).partition(os.sep)[0] for path in paths if isinstance(path, str)}
    return take_written(folder, [*at_start, *(new - named)]).decode(errors="replace")
