"""Compiles other people's Python without its warnings. Nothing is run."""

import os
import threading
import warnings
from typing import Any

from behavsel_cli.child.protocol import PROGRAM_FILE

# `catch_warnings` swaps the process's filters, so two threads inside it would restore the wrong ones.
_FILTERS = threading.Lock()
os.register_at_fork(
    before=_FILTERS.acquire, after_in_parent=_FILTERS.release, after_in_child=_FILTERS.release
)


def compile_quietly(source: str, flags: int = 0) -> Any:
    """Every way of failing is a SyntaxError."""
    try:
        with _FILTERS, warnings.catch_warnings(action="ignore"):
            return compile(source, PROGRAM_FILE, "exec", flags, dont_inherit=True, optimize=0)
    except (RecursionError, MemoryError):
        raise SyntaxError("nested too deeply") from None
    except (ValueError, OverflowError) as error:
        raise SyntaxError(str(error)) from None
