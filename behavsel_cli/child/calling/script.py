"""Runs an analysis script as `python` would, and finds its result."""

from __future__ import annotations

import ast
import gc
import io
import linecache
import os
import sys
from importlib.util import find_spec

from ..encoding.encode import settle, to_json
from ..protocol import PROGRAM_FILE, WITH_EFFECTS
from ..seeds import fix_seeds
from .caller import Caller, line_of
from .script_printing import Output, Printed
from .script_results import (
    encode_result,
    is_picture,
    named_result,
    open_figure,
    products,
    read_products,
    read_result_file,
    written_files,
)
from .script_sign_offs import SignOffs, names_a_file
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


class NoResult(Exception):
    """Scripts that all give nothing do not agree on anything."""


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
            result = self._result(names.get(_LAST_VALUE), sign_offs, figures[0])
            steps[0] += 1
            text = encode_result(result)
            write(line_of(f"{WITH_EFFECTS}[{text},{to_json(printed[-_REPORTED_OUTPUT:])},null]"))
        except BaseException as error:
            write(self.failure(error, printed[-_REPORTED_OUTPUT:]))

    def _result(self, last_value: Any, sign_offs: SignOffs, figure: Any) -> Any:
        files = written_files(self.scratch, _OWN_FOLDER)
        if path := named_result(files):
            return read_result_file(path)
        made = products(files)
        is_path = isinstance(last_value, (str, os.PathLike)) and os.path.abspath(last_value) in made
        if last_value is not None and not is_path and not sign_offs.is_status(last_value):
            return settle(last_value)
        remarks, announced = [], False
        for thing in self.output.things():
            lines = [line for line, _ in thing[-1].site]
            value = _value_of(thing, sign_offs)
            is_words = isinstance(value, str)
            if is_words and sign_offs.is_farewell(value, lines, made):
                announced = announced or names_a_file(value, made)
            elif is_words and sign_offs.is_remark(value, lines):
                remarks.append(value)
            else:
                before = self.output.files_at.get(thing[-1].site, files)
                later = [
                    it for it in made if not is_picture(it) and (announced or before.get(it) != files[it])
                ]
                # Words, or a look at a table, lead up to the data that is saved after them.
                return read_products(later) if later and (is_words or hasattr(value, "iloc")) else value
        if made:
            return read_products(made)
        for fallback in (figure, last_value, *remarks):
            if fallback is not None:
                return fallback
        raise NoResult("the script wrote no result file, ended in no value and printed no result")


def _value_of(thing: list[Printed], sign_offs: SignOffs) -> Any:
    """A loop gives the list of what it printed, unless that makes up one line."""
    if len(thing) > 1 and not any(it.objects or "\n" in it.text for it in thing[:-1]):
        thing = [Printed(thing[-1].site, "".join(it.text for it in thing), [], is_whole=True)]
    values = [it.value(lambda text: sign_offs.is_fixed(text, dict(it.site))) for it in thing]  # noqa: B023
    return values[0] if len(values) == 1 else values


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
    """So that we see the last expression's value, and the values in the f-strings that are printed."""
    for node in ast.walk(tree):
        if isinstance(node, ast.Call) and getattr(node.func, "id", "") == "print":
            for part in (
                part for text in node.args if isinstance(text, ast.JoinedStr) for part in text.values
            ):
                if isinstance(part, ast.FormattedValue) and not part.format_spec:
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
