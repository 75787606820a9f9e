"""Runs an analysis script as `python` would, and finds its result."""

from __future__ import annotations

import ast
import gc
import io
import linecache
import os
import sys

from ..encoding.encode import settle, to_json
from ..protocol import PROGRAM_FILE, WITH_EFFECTS
from ..seeds import fix_seeds
from .caller import Caller, line_of
from .script_results import encode_result, find_result_file, open_figure, read_printed, read_result_file
from .stdin import run_as_main

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .caller import Write

_LAST_VALUE = "<last expression>"  # Not an identifier, so no script uses it.
_OWN_FOLDER, _OWN_FILE = ".script", "script.py"
_KEPT_OUTPUT = 8 << 20
_REPORTED_OUTPUT = 2000
_FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


class NoResult(Exception):
    """Scripts that all give nothing do not agree on anything."""


class _Output(io.FileIO):
    """Stands behind `sys.stdout`, and drops old output before it could fill the disk."""

    def write(self, data: Any) -> int:
        written = super().write(data[-_KEPT_OUTPUT:])
        if self.tell() > 2 * _KEPT_OUTPUT:
            kept = _end_of(self.fileno())
            self.truncate(0)
            super().write(kept)
        return len(data) if len(data) > _KEPT_OUTPUT else written


def _end_of(descriptor: int) -> bytes:
    return os.pread(descriptor, _KEPT_OUTPUT, max(os.fstat(descriptor).st_size - _KEPT_OUTPUT, 0))


class ScriptCaller(Caller):
    module_name = "__main__"

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        os.environ["JOBLIB_MULTIPROCESSING"] = "0"  # `n_jobs` then runs in this process.
        os.environ["SOURCE_DATE_EPOCH"] = "0"  # Equal figures then make equal PDF and SVG files.

    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        assert isinstance(code, str)  # Bytecode does not show what the last expression was.
        self.source, self.scratch = code, os.getcwd()
        self.output = _capture_output()
        self.module.__file__ = sys.argv[0] = _settle_in(code)

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        names = vars(self.module)
        if matplotlib := sys.modules.get("matplotlib"):
            matplotlib.rcParams["svg.hashsalt"] = "fixed"
        steps[0] = 2 * start + 2
        printed = ""
        try:
            fix_seeds(self.seed)
            figures: list[Any] = []  # Looked for before the exit hooks, which close them.
            failure = run_as_main(_compile(self.source), names, lambda: figures.append(open_figure()))
            _flush_open_files()
            printed = _end_of(self.output).decode(errors="replace")
            if failure:
                raise failure
            result = _result(self.scratch, names.get(_LAST_VALUE), printed, figures[0])
            steps[0] += 1
            text = encode_result(result)
            write(line_of(f"{WITH_EFFECTS}[{text},{to_json(printed[-_REPORTED_OUTPUT:])},null]"))
        except BaseException as error:
            write(self.failure(error, printed[-_REPORTED_OUTPUT:]))


def _capture_output() -> int:
    """A real file, so that what C libraries print is there too. Returns a descriptor to read it by."""
    output = os.open(_OWN_FOLDER, os.O_RDWR | os.O_CREAT | os.O_EXCL | os.O_APPEND, 0o600)
    os.unlink(_OWN_FOLDER)
    os.dup2(output, 1)
    stream = io.BufferedWriter(_Output(1, "a", closefd=False))
    sys.stdout = sys.__stdout__ = io.TextIOWrapper(stream, "utf-8", "backslashreplace")  # type: ignore[misc]
    return output


def _settle_in(source: str) -> str:
    """Moves one folder down, so that both `data` and a step's `../data` exist. Returns the script's path."""
    links = os.listdir()
    os.mkdir(_OWN_FOLDER)
    os.chdir(_OWN_FOLDER)
    with open(_OWN_FILE, "x", encoding="utf-8", errors="backslashreplace") as file:
        file.write(source)
    for name in links:
        os.symlink(os.path.join(os.pardir, name), name)
    linecache.cache[PROGRAM_FILE] = (len(source), None, source.splitlines(True), PROGRAM_FILE)
    return os.path.abspath(_OWN_FILE)


def _compile(source: str) -> CodeType:
    tree = ast.parse(source, PROGRAM_FILE)
    if tree.body and isinstance(last := tree.body[-1], ast.Expr):
        target = ast.copy_location(ast.Name(_LAST_VALUE, ast.Store()), last)
        tree.body[-1] = ast.copy_location(ast.Assign([target], last.value), last)
    return compile(tree, PROGRAM_FILE, "exec", dont_inherit=True)


def _flush_open_files() -> None:
    """As Python does when it exits: scripts often leave their result file open."""
    for item in gc.get_objects():
        if type(item) in _FILE_TYPES:
            try:
                item.flush()
            except (OSError, ValueError):
                continue


def _result(scratch: str, last_value: Any, printed: str, figure: Any) -> Any:
    if path := find_result_file(scratch):
        return read_result_file(path)
    if last_value is not None:
        return settle(last_value)
    if printed := printed.rstrip():
        return read_printed(printed[printed.rfind("\n") + 1 :].splitlines()[-1])
    if figure:
        return figure
    raise NoResult("the script wrote no final_result file, ended in no value and printed nothing")


CALLER = ScriptCaller
