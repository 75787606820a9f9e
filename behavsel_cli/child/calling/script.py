"""Runs an analysis script as `python` would, and finds its result."""

from __future__ import annotations

import ast
import gc
import io
import linecache
import os
import sys
from importlib.util import find_spec

from ..encoding.encode import to_json
from ..protocol import PROGRAM_FILE, WITH_EFFECTS
from ..seeds import fix_seeds
from .caller import Caller, line_of
from .script_choice import choose_result
from .script_printing import Output
from .script_results import encode_result, open_figure, written_files
from .script_sign_offs import SignOffs
from .stdin import run_as_main

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .caller import Write

_LAST_VALUE, _FORMATTED = "<last expression>", "<formatted>"  # Not identifiers, so no script uses them.
_OWN_FOLDER, _OWN_FILE = ".script", "script.py"
_REPORTED_OUTPUT = 2000
_FILE_TYPES = (io.TextIOWrapper, io.BufferedWriter, io.BufferedRandom)


class ScriptCaller(Caller):
    module_name = "__main__"

    def __init__(self, seed: int) -> None:
        super().__init__(seed)
        os.environ["SOURCE_DATE_EPOCH"] = "0"  # Equal figures then make equal PDF and SVG files.

    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        assert isinstance(code, str)  # Bytecode does not show what the last expression was.
        self.source, self.scratch = code, os.getcwd()
        self.seed = int(self.calls[start])
        self.output = Output(_OWN_FOLDER, lambda: written_files(self.scratch, _OWN_FOLDER))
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
            tree = ast.parse(self.source, PROGRAM_FILE)
            sign_offs = SignOffs(tree)
            names[_FORMATTED] = self.output.formatted
            _stand_in_for_ipython(self.source, self.output)
            fix_seeds(self.seed)
            figures: list[Any] = []  # Looked for before the exit hooks, which close them.
            failure = run_as_main(_compile(tree), names, lambda: figures.append(open_figure()))
            _flush_open_files()
            printed = self.output.text()
            if failure:
                raise failure
            files = written_files(self.scratch, _OWN_FOLDER)
            result = choose_result(files, names.get(_LAST_VALUE), self.output, sign_offs, figures[0])
            steps[0] += 1
            text = encode_result(result)
            write(line_of(f"{WITH_EFFECTS}[{text},{to_json(printed[-_REPORTED_OUTPUT:])},null]"))
        except BaseException as error:
            write(self.failure(error, printed[-_REPORTED_OUTPUT:]))


def _stand_in_for_ipython(source: str, output: Output) -> None:
    """A notebook may import `display`, where IPython is not installed."""
    if "IPython" in source and find_spec("IPython") is None:
        package, module = sys.modules["IPython"], sys.modules["IPython.display"] = (
            type(sys)("IPython"),
            type(sys)("IPython.display"),
        )
        vars(module).update(display=output.display, HTML=str, Markdown=str)
        vars(package).update(display=module)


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


def _compile(tree: ast.Module) -> CodeType:
    """So that we see the last expression's value, and the values behind the text that is printed."""
    prints = [
        it for it in ast.walk(tree) if isinstance(it, ast.Call) and getattr(it.func, "id", "") == "print"
    ]
    for part in [part for call in prints for part in ast.walk(call)]:
        if isinstance(part, ast.FormattedValue) or (
            isinstance(part, ast.Attribute) and part.attr == "to_string"
        ):
            seen = ast.Call(ast.Name(_FORMATTED, ast.Load()), [part.value], [])
            part.value = ast.fix_missing_locations(ast.copy_location(seen, part.value))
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


CALLER = ScriptCaller
