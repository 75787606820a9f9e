"""One run of a suite: what its files see, and the verdicts of its tests."""

from __future__ import annotations

import linecache
import os
import sys
from contextlib import contextmanager
from functools import lru_cache
from types import ModuleType

from ...encoding.objects import is_a
from ...protocol import PROGRAM_FILE
from ..caller import message_of
from .rewriting import RUN, CompiledTests

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator
    from typing import Any

OUTSIDE = ""  # Stands for the code that belongs to no test.
_LONGEST_STATEMENT = 200
_compiled = lru_cache(maxsize=None)(CompiledTests)


class Stop(BaseException):
    """Ends a test, whatever it catches."""


class Run:
    """`suite` has the fields of the parent's `Suite`. `only` names the tests to run, or is None for all."""

    def __init__(self, suite: dict[str, Any], entry: str, only: list[str] | None) -> None:
        self.suite, self.entry, self.only = suite, entry, None if only is None else set(only)
        self.scratch = os.getcwd()
        self.files = {os.path.join(self.scratch, name): content for name, content in suite["files"]}
        self.test = OUTSIDE
        self.verdicts: dict[str, Any] = {}  # None for a pass. A failure under OUTSIDE ended the run.
        self.entries_at_start = 0  # Of the working folder.
        self.kept: Any = None
        self.skipped: list[str] = []
        self.fault = ""  # What is wrong with the tests themselves.

    def look_up(self, name: str) -> Any:
        """What the program has under a name."""
        raise NotImplementedError

    def is_own_module(self, name: str) -> bool:
        """Whether only the tests have it."""
        return getattr(sys.modules.get(name), "__file__", None) in self.files

    def tolerates(self, is_assert: bool) -> bool:
        """Whether to go on after the statement whose error is being handled."""
        return False

    def may_loop(self, line: int) -> bool:
        return True

    def begin(self, name: str, fixtures: Any = ()) -> None:
        self.test = name

    def end(self, error: BaseException | None) -> None:
        if self.verdicts.get(self.test) is None:
            self.verdicts[self.test] = None if error is None else self.failure(error)
        self.test = OUTSIDE

    def skip(self) -> None:
        self.skipped.append(self.test)
        self.end(None)

    def wants(self, name: str) -> bool:
        return self.only is None or name in self.only

    @contextmanager
    def testing(self, name: str) -> Iterator[None]:
        self.begin(name)
        try:
            yield
        except BaseException as error:
            if is_a(type(error), "unittest", "SkipTest"):
                self.skip()
            else:
                self.end(error)
        else:
            self.end(None)

    def failure(self, error: BaseException) -> Any:
        """The error's class names, a message with the test's line, and the program's frames."""
        place, frames, trace = None, [], error.__traceback__
        while trace:
            code = trace.tb_frame.f_code
            if code.co_filename in self.files:
                place = code.co_filename, trace.tb_lineno
            elif code.co_filename == PROGRAM_FILE:
                frames.append([trace.tb_lineno, code.co_name])
            trace = trace.tb_next
        message = " ".join(message_of(error).split())
        if place:
            text = linecache.getline(*place).strip()[:_LONGEST_STATEMENT]
            where = f"{os.path.basename(place[0])}:{place[1]}"
            text = text if where == self.test else f"{where}: {text}"
            message = f"{message} ({text})" if message else text
        return [[kind.__name__ for kind in type(error).__mro__[:-2] or [type(error)]], message, frames[-30:]]

    def compiled(self, path: str) -> CompiledTests:
        return _compiled(self.files[path], path, os.path.basename(path), self.suite["aliases"])

    def execute(self, path: str, module: ModuleType) -> None:
        """The file sees the names that it uses and does not define as the program has them."""
        names = vars(module)
        names[RUN] = self
        for name in self.suite["free_names"]:
            try:
                names[name] = self.look_up(self.entry if name == "candidate" else name)
            except (NameError, ImportError):
                continue  # The line that uses it fails, if it runs.
        try:
            exec(self.compiled(path).code, names)
        except SystemExit as error:
            trace: Any = error.__traceback__
            while trace.tb_next:
                trace = trace.tb_next
            if error.code or trace.tb_frame.f_code.co_filename != path:
                raise  # It is not the file's own way of ending well.

    def run_check(self, path: str, module: ModuleType) -> None:
        name = self.name_in(path, "check")
        if self.compiled(path).has_check and not self.compiled(path).functions and self.wants(name):
            with self.testing(name):
                module.check(self.look_up(self.entry))

    def name_in(self, path: str, name: str) -> str:
        return name if len(self.suite["tests"]) == 1 else f"{os.path.relpath(path, self.scratch)}::{name}"


def list_aliases(aliases: list[str], module: ModuleType) -> None:
    """Makes each dotted name importable, as that module."""
    for alias in aliases:
        inner, name = module, alias
        sys.modules[name] = module
        while "." in name:
            name, _, member = name.rpartition(".")
            package = sys.modules.setdefault(name, ModuleType(name))
            vars(package).update({member: inner, "__path__": vars(package).get("__path__", [])})
            inner = package
