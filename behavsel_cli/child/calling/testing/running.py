"""Finds a suite's tests and runs them."""

from __future__ import annotations

import linecache
import os
import sys
from functools import partial
from importlib import machinery
from types import ModuleType

from .run import OUTSIDE, Run
from .with_pytest import run_with_pytest
from .with_unittest import run_with_unittest

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


def run_tests(run: Run) -> None:
    try:
        _lay_out(run)
        if run.suite["needs_pytest"]:
            run_with_pytest(run)
        else:
            for name in run.suite["tests"]:
                _run_file(run, name)
    except BaseException as error:
        run.test = OUTSIDE
        run.end(error)


def _lay_out(run: Run) -> None:
    for path, content in run.files.items():
        if path.endswith(".py"):
            lines = content.decode(errors="replace").splitlines(keepends=True)
            linecache.cache[path] = len(content), None, lines, path
    if run.suite["needs_folder"]:
        for path, content in run.files.items():
            os.makedirs(os.path.dirname(path), exist_ok=True)
            with open(path, "wb") as file:
                file.write(content)
        folders = sorted({os.path.dirname(os.path.join(run.scratch, it)) for it in run.suite["tests"]})
        sys.path[:0] = [*folders, run.scratch]
        sys.path_hooks.insert(0, partial(_finder, run))
    run.entries_at_start = len(os.listdir(run.scratch))
    if "hypothesis" in run.suite["libraries"]:
        _fix_hypothesis()


def _run_file(run: Run, file: str) -> None:
    path = os.path.join(run.scratch, file)
    compiled = run.compiled(path)
    module = ModuleType("__main__" if compiled.is_script else file[:-3].replace("/", "."))
    module.__file__, module.__package__ = path, os.path.dirname(file).replace("/", ".")
    run.kept = sys.modules.get(module.__name__)  # Our own `__main__` must outlive this.
    sys.modules[module.__name__] = module
    if compiled.is_script and not compiled.asserts:
        with run.testing(os.path.basename(file)):
            run.execute(path, module)
        return
    run.execute(path, module)
    run.run_check(path, module)
    for function in compiled.functions:
        if run.wants(name := run.name_in(path, function)):
            with run.testing(name):
                test = getattr(module, function)
                _finish(test(*[run.look_up(run.entry)][: _takes_candidate(test)]))
    if "unittest" in run.suite["libraries"]:
        run_with_unittest(run, path, module)


def _finder(run: Run, folder: str) -> machinery.FileFinder:
    class Loader(machinery.SourceFileLoader):
        def exec_module(self, module: ModuleType) -> None:
            if self.path in run.files:
                run.execute(self.path, module)
            else:
                super().exec_module(module)

    if not os.path.join(folder, "").startswith(os.path.join(run.scratch, "")):
        raise ImportError
    return machinery.FileFinder(folder, (Loader, [".py"]))


def _takes_candidate(test: Any) -> bool:
    return bool(test.__code__.co_varnames[: test.__code__.co_argcount] == ("candidate",))


def _finish(result: Any) -> None:
    if type(result).__name__ == "coroutine":
        import asyncio

        asyncio.run(result)


def _fix_hypothesis() -> None:
    """Every program gets the same examples, and a failure is not searched around."""
    from hypothesis import HealthCheck, Phase, settings

    settings.register_profile(
        "behavsel",
        derandomize=True,
        database=None,
        deadline=None,
        phases=[Phase.explicit, Phase.generate],
        report_multiple_bugs=False,
        suppress_health_check=list(HealthCheck),
    )
    settings.load_profile("behavsel")
