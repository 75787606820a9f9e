"""Runs a program as `__main__`, as `python` would: in a process of its own, on real descriptors."""

from __future__ import annotations

import atexit
import gc
import io
import marshal
import os
import sys
from binascii import b2a_base64

from .branches import count_lines
from .caller import Caller
from .sharing import PRINTED

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType

    from .caller import Write


class StdinCaller(Caller):
    """A program that ends cleanly reports nothing: what it printed is its result."""

    prints_result = True
    module_name = "__main__"

    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        connect_streams(self.calls[start], pipe)

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        try:
            program = self.compiled(code, steps)
        except BaseException as error:
            write(self.failure(error, loading=True))
            return
        steps[0] = 2 * start + 2
        if self.tracing:
            count_lines()
        failure = run_as_main(program, vars(self.module))
        if failure:
            write(self.failure(failure))
        vars(self.module).clear()  # Closes, and so flushes, files that the program opened on its output.
        gc.collect()

    def run_in_turn(self, code: CodeType, start: int, stop: int, write: Write, steps: memoryview) -> None:
        """A harmless program can't tell streams in memory from real ones."""
        steps[0] = 2 * start + 2
        output = _Kept()
        sys.stdin = io.TextIOWrapper(io.BufferedReader(io.BytesIO(self.calls[start])), "utf-8")
        sys.stdout = io.TextIOWrapper(output, "utf-8")
        sys.stderr = io.TextIOWrapper(io.BytesIO(), "utf-8", "backslashreplace")
        failure = None
        if self.tracing:
            count_lines()
        # A call that the interpreter has specialised takes less depth, so both code and call are kept cold.
        cold = marshal.loads(marshal.dumps(code)), vars(self.module)
        try:
            exec(*cold)
        except BaseException as error:
            failure = None if _is_clean_exit(error) else self.failure(error)
        sys.settrace(None)
        sys.stdout.close()
        write(failure or PRINTED + b2a_base64(output.content))


class _Kept(io.BytesIO):
    def close(self) -> None:
        if not self.closed:
            self.content = self.getvalue()
        super().close()


def connect_streams(given: bytes, pipe: int) -> None:
    with open("stdin", "wb") as file:
        file.write(given)
    source = os.open("stdin", os.O_RDONLY)
    os.unlink("stdin")
    os.dup2(source, 0)
    os.close(source)
    os.dup2(pipe, 1)
    sys.stdin = sys.__stdin__ = open(0, encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115
    sys.stdout = sys.__stdout__ = open(1, "w", encoding="utf-8", closefd=False)  # type: ignore[misc]  # noqa: SIM115


def run_as_main(
    program: CodeType, names: dict[str, object], before_exit: Callable[[], object] = lambda: None
) -> BaseException | None:
    """Runs the program, its threads and its exit hooks to their end. Returns the first failure."""
    failures: list[BaseException] = []
    threading = sys.modules.get("threading")
    if threading:
        threading.excepthook = lambda raised: failures.append(raised.exc_value)  # type: ignore[attr-defined]
    try:
        exec(program, names)
    except BaseException as error:
        failures.append(error)
    if threading := sys.modules.get("threading"):  # Something that the program imported may have loaded it.
        threading._shutdown()
    before_exit()
    atexit._run_exitfuncs()
    for stream in (sys.stdout, sys.__stdout__):
        try:
            stream.flush()  # type: ignore[union-attr]
        except Exception:
            continue  # The program closed or replaced it.
    return next((error for error in failures if not _is_clean_exit(error)), None)


def _is_clean_exit(error: BaseException) -> bool:
    return isinstance(error, SystemExit) and error.code in (None, 0)


CALLER = StdinCaller
