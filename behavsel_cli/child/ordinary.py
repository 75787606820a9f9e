"""Lets ordinary code work as under `python`, despite our frames and what the sandbox refuses.

None of this is protection: the kernel refuses the real calls, whatever a program does to these.
"""

from __future__ import annotations

import os
import sys

from .semaphores import SemLock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_OWN_FRAMES = 8


def adapt_interpreter() -> None:
    """Runs once, in the server."""
    for name in ("chmod", "fchmod", "utime"):  # `shutil.copy` and its kin end with these.
        setattr(os, name, _Optional(getattr(os, name), os.getcwd()))
    vars(os)["listxattr"] = lambda *_, **__: []
    get_limit, set_limit = sys.getrecursionlimit, sys.setrecursionlimit
    vars(sys).update(
        getrecursionlimit=lambda: get_limit() - _OWN_FRAMES,
        setrecursionlimit=lambda limit: set_limit(limit + _OWN_FRAMES if 0 < limit < 1 << 30 else limit),
    )
    sys.setrecursionlimit(get_limit())


class _Optional:
    """A change that is skipped in the scratch folder. Not a function, which older `pathlib` would bind."""

    def __init__(self, change: Callable[..., None], scratch: str) -> None:
        self._change, self._scratch = change, scratch + os.sep

    def __call__(self, path: Any, *args: Any, **options: Any) -> None:
        try:
            self._change(path, *args, **options)
        except PermissionError:
            is_open = isinstance(path, int)
            if not is_open and not (os.path.abspath(os.fsdecode(path)) + os.sep).startswith(self._scratch):
                raise
            os.stat(path, dir_fd=options.get("dir_fd"))  # `Path.touch` needs to hear that a file is missing.


def keep_semaphores_in_process() -> None:
    if library := sys.modules.get("_multiprocessing"):
        vars(library)["SemLock"] = SemLock
