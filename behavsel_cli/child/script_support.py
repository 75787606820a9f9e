"""Lets ordinary analysis code work where the sandbox refuses something that it can do without.

None of this is protection: the kernel refuses the real calls, whatever a script does to these.
"""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


def before_imports() -> None:
    os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # `n_jobs` then runs in this process.
    os.environ["SOURCE_DATE_EPOCH"] = "0"  # Equal figures then make equal PDF and SVG files.


def before_script(source: str) -> None:
    for name in ("chmod", "fchmod", "utime"):  # `shutil.copy` and its kin end with these.
        setattr(os, name, _optional(getattr(os, name)))
    vars(os)["listxattr"] = lambda *_, **__: []
    if matplotlib := sys.modules.get("matplotlib"):
        matplotlib.rcParams["svg.hashsalt"] = "fixed"
    if "sqlite" in source:
        _open_databases_without_locks()


def _optional(change: Callable[..., None]) -> Callable[..., None]:
    def attempt(path: Any, *args: Any, **options: Any) -> None:
        try:
            change(path, *args, **options)
        except PermissionError:
            os.stat(path, dir_fd=options.get("dir_fd"))  # `Path.touch` needs to hear that a file is missing.

    return attempt


def _open_databases_without_locks() -> None:
    """The sandbox refuses file locks, and a script shares no file that it can change."""
    try:
        import sqlite3
    except ImportError:
        return
    from urllib.parse import quote

    locking = sqlite3.connect

    def connect(database: Any, *args: Any, **options: Any) -> Any:
        name = os.fsdecode(database)
        address = name if options.pop("uri", False) and name.startswith("file:") else f"file:{quote(name)}"
        return locking(f"{address}{'&' if '?' in address else '?'}nolock=1", *args, uri=True, **options)

    vars(sqlite3)["connect"] = vars(sqlite3.dbapi2)["connect"] = connect
