"""Tells a program's own `raise` from a slip."""

from __future__ import annotations

import os

DELIBERATE = b"^"  # Goes before the line of such a failure.

# A stub, a failed assert or a missing name is no answer, whatever raised it.
_NEVER_ANSWERS = (AssertionError, ImportError, NameError, NotImplementedError, RecursionError)
_LIBRARIES = ("<frozen", os.path.dirname(os.__file__), os.path.dirname(os.path.dirname(__file__)))
_RAISE = compile("raise error", "", "exec").co_code[-2]


def is_deliberate(error: BaseException) -> bool:
    trace = error.__traceback__
    if not trace or not isinstance(error, Exception) or isinstance(error, _NEVER_ANSWERS):
        return False
    while trace.tb_next:
        trace = trace.tb_next
    code = trace.tb_frame.f_code
    in_library = code.co_filename.startswith(_LIBRARIES) or "-packages/" in code.co_filename
    return not in_library and code.co_code[trace.tb_lasti : trace.tb_lasti + 1] == bytes([_RAISE])
