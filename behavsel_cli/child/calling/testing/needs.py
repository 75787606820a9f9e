"""Tells from a test's own code whether it looks at more of a program than calls show.

Only the tests have a say in this. If a program had, it could ask for their process, and fool them there.
"""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container, Iterable, Iterator
    from types import CodeType
    from typing import Any

_NEED_THE_PROCESS = frozenset(
    "__annotations__ __code__ __doc__ assertLogs assertNoLogs assertWarns assertWarnsRegex capfd caplog "  # noqa: SIM905
    "catch_warnings deprecated_call environ freeze_time getsource iscoroutinefunction isfile isfunction "
    "isgeneratorfunction issubclass mocker monkeypatch patch perf_counter recwarn signature stdin tempfile "
    "tmp_path tmpdir tracemalloc warns".split()
)


def needed_name(codes: Iterable[CodeType], fixtures: Iterable[str]) -> str | None:
    used = set(fixtures)
    for code in codes:
        used.update(["patch"] if code.co_name == "patched" else code.co_names)
    mock = sys.modules.get("unittest.mock")
    if mock and mock._patch._active_patches:
        used.add("patch")
    return min(used & _NEED_THE_PROCESS, default=None)


def running_code(files: Container[str], with_modules: bool) -> Iterator[CodeType]:
    """The tests' part of the stack, and the wrapper that `@patch` puts round a test."""
    frame: Any = sys._getframe()
    while frame := frame.f_back:
        code = frame.f_code
        if code.co_name == "patched" or (
            code.co_filename in files and (with_modules or code.co_name != "<module>")
        ):
            yield code


def failed_code(files: Container[str], error: BaseException) -> Iterator[CodeType]:
    trace = error.__traceback__
    while trace:
        if trace.tb_frame.f_code.co_filename in files:
            yield trace.tb_frame.f_code
        trace = trace.tb_next
