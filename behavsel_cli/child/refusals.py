"""Recognises an error that our boundary or limits caused, so that it is not shown as the program's own.

The words are for people. A program can forge them, so no verdict may rest on them.
"""

from __future__ import annotations

import errno
import os

from .confining.policy import holds_packages
from .protocol import IMPORTING, MOST_DESCRIPTORS, STOPPED

_TRUST = "to run code that you trust, give --isolation none"
_FILES = (
    "your files are hidden, and only the working folder is writable; give --data FOLDER, and open FOLDER/NAME"
)
_CALLS = f"processes, the network, `flock` and changes of owner or mode are refused; {_TRUST}"
_MEMORY = "the cap on memory was reached; raise --memory"
_DESCRIPTORS = f"at most {MOST_DESCRIPTORS} files may be open at once"
REASONS = (_FILES, _CALLS, _MEMORY, _DESCRIPTORS)
_LONGEST_CHAIN = 20


def refusal(error: BaseException, isolation: str, scratch: str) -> str:
    """What stopped the program and the way out, or nothing. Libraries often wrap the error that tells."""
    cause: BaseException | None = error
    for _ in range(_LONGEST_CHAIN):
        if cause is None:
            break
        if reason := _limit(cause) or (isolation != "none" and _boundary(cause, isolation, scratch)):
            return f" [{STOPPED}: {reason}]"
        cause = cause.__cause__ or cause.__context__
    return ""


def failed_package(error: BaseException) -> str:
    """Names the installed package that was being imported, so that the parent can try it alone."""
    trace = error.__traceback__
    while trace:
        frame = trace.tb_frame
        if frame.f_code.co_name == "<module>" and holds_packages(frame.f_code.co_filename):
            return f" [{IMPORTING} {frame.f_globals.get('__name__')}]"
        trace = trace.tb_next
    if isinstance(error, ImportError) and holds_packages(str(error.path)) and ".so" in str(error.path):
        return f" [{IMPORTING} {error.name}]"  # An extension module has no frame.
    return ""


def _limit(error: BaseException) -> str:
    number = error.errno if isinstance(error, OSError) else None
    if number == errno.EMFILE:
        return _DESCRIPTORS
    is_told = isinstance(error, (ImportError, OSError, RuntimeError)) and any(
        words in str(error) for words in ("failed to map segment", "cannot map zero-fill", "start new thread")
    )
    return _MEMORY if is_told or number == errno.ENOMEM or isinstance(error, MemoryError) else ""


def _boundary(error: BaseException, isolation: str, scratch: str) -> str:
    if not isinstance(error, OSError):
        return ""
    if error.errno in (errno.EPERM, errno.ENOSYS) or type(error).__name__ == "gaierror":
        return _CALLS
    if error.errno in (errno.EACCES, errno.EROFS):
        return _FILES
    # In bubblewrap's namespace, a hidden file is one that is not there.
    if error.errno == errno.ENOENT and isolation == "bubblewrap" and isinstance(error.filename, str):
        return _FILES if os.path.isabs(error.filename) and not error.filename.startswith(scratch) else ""
    return ""
