"""Tells a package that the sandbox breaks, which is our fault, from one that is missing or broken anyway."""

import re
import subprocess
import sys
import tempfile
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from behavsel_cli.child.confining.policy import holds_packages
from behavsel_cli.child.protocol import IMPORTING, STOPPED
from behavsel_cli.errors import BehavselError
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Row
from behavsel_cli.model.programs import Program, RunSettings
from behavsel_cli.sandbox.attempt import Attempt
from behavsel_cli.sandbox.launch import interpreter
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.preload import reads_own_process
from behavsel_cli.sandbox.setup import Setup
from behavsel_cli.source.imports import imported_modules

Run = Callable[[list[tuple[Program, list[Case]]], Setup], list[Row]]

_SUSPECT = re.compile(rf"(?:No module named '|{IMPORTING} )(\w+)", re.ASCII)
_SECONDS_OUTSIDE = 120  # PyTorch, from a cold disk.
_FIND = """
from importlib.util import find_spec
for name in sys.argv[1:]:
    if (spec := find_spec(name)) and spec.has_location:
        print(name, ascii(spec.origin))
"""
_EDITABLE = (
    "it is installed in editable mode, which would expose its whole project. "
    "Install it normally, or put it beside the candidates"
)
_NO_CAUSE_KNOWN = "It may need your files or environment variables, which the sandbox hides"


@dataclass(frozen=True)
class ImportTrial(Setup):
    caller = "importing"

    def message(self, call: Any) -> bytes:
        return b""


def check_packages(run: Run, pool: Pool, setup: Setup, attempts: Iterable[Attempt]) -> None:
    """Raises if a program failed at a package that it could have imported outside."""
    if isinstance(setup, ImportTrial):
        return
    names = {name for it in attempts if reads_own_process(it.modules) for name in _suspects(it)}
    names = {name for name in names - sys.stdlib_module_names if not name.startswith("__")} - pool.cleared
    for name, trouble in import_troubles(run, pool.settings, sorted(names)).items():
        if trouble:
            raise BehavselError(
                f"The package {name} is installed, but cannot be imported in the sandbox: {trouble}. "
                "That is not the programs' fault, so they were not judged."
            )
    pool.cleared |= names


def _suspects(attempt: Attempt) -> Iterator[str]:
    for outcome in set(attempt.row):
        if not outcome.failure:
            continue
        yield from _SUSPECT.findall(outcome.failure.message)
        if (
            outcome.kind in (Kind.CRASH, Kind.LOAD) and not outcome.failure.frames
        ):  # It died, who knows where.
            yield from (
                name.partition(".")[0] for name in imported_modules(attempt.program.source) if name[0] != "."
            )


def import_troubles(run: Run, settings: RunSettings, names: Collection[str]) -> dict[str, str]:
    """For each of the packages that is installed and not broken, why the sandbox breaks it, or nothing."""
    found = _outside(settings, _FIND, *names) if names else ""
    origins = dict(
        line.split(" ", 1) for line in (found or "").splitlines() if line.partition(" ")[0] in names
    )
    troubles = {name: _EDITABLE for name, origin in origins.items() if not holds_packages(origin)}
    tried = [name for name in origins if name not in troubles]
    rows = run([(Program(f"import {name}"), [Case(Arguments())]) for name in tried], ImportTrial())
    for name, [outcome] in zip(tried, rows, strict=True):
        if not outcome.failure:
            troubles[name] = ""
        elif STOPPED in outcome.failure.message:
            troubles[name] = outcome.failure.message
        # Only now does anything run outside: an installed package's top level, and never a program's code.
        elif _outside(settings, f"import {name}") is not None:
            advice = "To run code that you trust, give --isolation none"
            troubles[name] = f"{outcome.failure.message}. {_NO_CAUSE_KNOWN}. {advice}"
    return troubles


def _outside(settings: RunSettings, code: str, *arguments: str) -> str | None:
    """What the code printed, unless it failed. It finds installed packages only: no folder, no PYTHONPATH."""
    command = [interpreter(settings), "-E", "-c", f"import sys; del sys.path[0]\n{code}", *arguments]
    with tempfile.TemporaryDirectory(prefix="behavsel-") as folder:
        try:
            done = subprocess.run(
                command, cwd=folder, input=b"", capture_output=True, timeout=_SECONDS_OUTSIDE, check=True
            )
        except subprocess.SubprocessError:
            return None
    return done.stdout.decode(errors="replace")
