"""What every kind of call shares: the program's module, fixed seeds, and reports of failure."""

from __future__ import annotations

import os
import sys

from ..encoding.encode import to_json
from ..protocol import BRANCHES, DETAILS, FAILURE, LOAD_FAILURE, LOADING, PROGRAM_FILE
from ..refusals import failed_package, refusal
from ..seeds import fix_seeds

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, ModuleType
    from typing import Any

    Write = Callable[[bytes], object]

_LONGEST_MESSAGE = 2000
_MOST_FRAMES = 30


def line_of(text: str) -> bytes:
    return (text + "\n").encode("utf-8", "surrogatepass")


# Made in advance, for when there is no memory left to describe the error with.
_NO_MEMORY = {
    loading: line_of(mark + to_json([["MemoryError", "Exception"]]))
    for loading, mark in ((False, FAILURE), (True, LOAD_FAILURE))
}


def frames_of(error: BaseException, file: str) -> list[list[Any]]:
    if isinstance(error, SyntaxError) and error.filename == file:
        return [[error.lineno or 1, "<module>"]]
    frames, trace = [], error.__traceback__
    while trace:
        code = trace.tb_frame.f_code
        if code.co_filename == file:
            frames.append([trace.tb_lineno or code.co_firstlineno, code.co_name])
        trace = trace.tb_next
    return frames[-_MOST_FRAMES:]


def message_of(error: BaseException) -> str:
    try:
        return str(error.msg if isinstance(error, SyntaxError) else error)[:_LONGEST_MESSAGE]
    except BaseException:
        return ""


class Caller:
    """Prepared once in the server; `run` happens in each child."""

    prints_result = False  # Whether the parent wants what the child writes to its pipe.
    extra_frames = 0  # Below a program in its turn. They are added to its limit, so it can recurse as far.
    module_name = "solution"
    isolation = "none"

    def __init__(self, seed: int) -> None:
        self.seed = seed
        self.scratch = os.getcwd()
        self.module = type(sys)(self.module_name)

    def prepare(self, prelude: str, own_source: str) -> str:
        """Runs the user's own files. Returns what the parent should know about them."""
        self.run_own_file("prelude", prelude, self.module)
        self.module.__file__ = PROGRAM_FILE
        sys.modules[self.module_name] = self.module
        sys.argv[:] = [PROGRAM_FILE]
        return ""

    def run_own_file(self, role: str, source: str, module: ModuleType) -> None:
        try:
            fix_seeds(self.seed)
            exec(compile(source, role, "exec", dont_inherit=True), vars(module))
        except BaseException as error:
            place = "".join(f" at line {line}" for line, _ in frames_of(error, role)[-1:])
            raise ValueError(
                f"the {role} failed{place}: {type(error).__name__}: {self.explain(error)}"
            ) from None

    def set_calls(self, entry: str | None, wanted: int, calls: list[Any]) -> None:
        self.entry, self.details, self.calls = entry, wanted == DETAILS, calls
        self.tracing = wanted == BRANCHES

    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        """Runs in the child, before the program. What fails here, as on a full disk, is our fault."""

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        """Make calls `start` to `stop`, counting `steps` and writing a line for each."""
        raise NotImplementedError

    def run_in_turn(self, code: CodeType, start: int, stop: int, write: Write, steps: memoryview) -> None:
        """As `run`, for a harmless program in a child that others use before and after it."""
        raise NotImplementedError

    def compiled(self, code: CodeType | str, steps: memoryview) -> CodeType:
        steps[0] = LOADING
        fix_seeds(self.seed)
        return compile(code, PROGRAM_FILE, "exec", dont_inherit=True) if isinstance(code, str) else code

    def explain(self, error: BaseException) -> str:
        return message_of(error)

    def failure(self, error: BaseException, printed: str = "", loading: bool = False) -> bytes:
        try:
            report: list[Any] = [[kind.__name__ for kind in type(error).__mro__[:-2] or [BaseException]]]
            cause = failed_package(error) + refusal(error, self.isolation, self.scratch)
            if self.details or loading or cause or isinstance(error, (ImportError, FileNotFoundError)):
                report += [self.explain(error) + cause, frames_of(error, PROGRAM_FILE), printed]
            return line_of((LOAD_FAILURE if loading else FAILURE) + to_json(report))
        except MemoryError:
            return _NO_MEMORY[loading]
