"""Writes a difference as a pytest test. It is run first, and must pass on the base and fail on the change."""

import builtins
import marshal
import re
from collections.abc import Iterator
from dataclasses import replace
from textwrap import indent

from behavsel_cli.child.recipes.recipe import as_code
from behavsel_cli.features.changes.records import Change
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.changes import with_named_result

HEADING = '"""Differences that `behavsel diff --base` found. Each test holds what the base did."""\n'
# What to assert on, plainest first. A value that is no literal can only be written down through one of these.
_VIEWS = (
    "result",
    "repr(result)",
    "list(result)",
    "repr(vars(result))",
    "args",
    "repr(args)",
    "type(result).__name__",
)
_USUAL_IMPORTS = {"numpy": "numpy as np", "pandas": "pandas as pd"}
_RUN = """
def behavsel_run(source):
    names = {}
    exec(source, names)
    return names["test"]()
"""


def regression_test(row: Change, versions: tuple[Program, Program], harness: Harness, runner: Runner) -> str:
    """Empty if no assert shows the difference."""
    old, new = (replace(it, source=it.source + _RUN) for it in versions)
    harness = replace(harness, entry="behavsel_run")

    def run(program: Program, bodies: list[str]) -> Row:
        work = [(program, [Case(Arguments((_function("test", body),)))]) for body in bodies]
        return [outcome for [outcome] in harness.run_each(runner, work, True)]

    module, _, name = row.entry.partition(":")
    imports, calls = [f"from {module} import {name.partition('.')[0]}"], name
    if found := row.finding.contrast:
        needed = {it for case in (*found.earlier, found.input) for it in case.call.packed[1]}
        imports += [f"import {_USUAL_IMPORTS.get(it, it)}" for it in sorted(needed)]
        calls = found.calls_text(row.differences.entry)
    head = "\n".join([*imports, "", ""])
    try:
        trials = [
            (with_named_result(calls, "args" in view), view if found else "callable(result)")
            for view in _VIEWS
        ]
    except SyntaxError:
        return ""
    seen = run(old, [f"{head}{lines}\nreturn {view}" for lines, view in trials])
    bodies = [
        head + it for trial, outcome in zip(trials, seen, strict=True) for it in _asserting(*trial, outcome)
    ]
    for body, before, after in zip(bodies, run(old, bodies), run(new, bodies), strict=True):
        if not before.failure and after.failure and " at 0x" not in body:
            return _function("test_" + re.sub(r"\W+", "_", row.entry), body)
    return ""


def _asserting(lines: str, view: str, outcome: Outcome) -> Iterator[str]:
    if not outcome.failure:
        try:
            marshal.dumps(outcome.value)
        except ValueError:
            return
        yield f"{lines}\nassert {view} == {as_code(outcome.value)}"
    elif view == _VIEWS[0]:
        name = outcome.failure.names[0]
        known = next((it for it in outcome.failure.names if hasattr(builtins, it)), "Exception")
        raising = indent(re.sub(r"(?m)^result = ", "", lines), "    ")
        check = f"\nassert {name!r} in [it.__name__ for it in caught.type.__mro__]" if name != known else ""
        yield f"import pytest\n\nwith pytest.raises({known}){check and ' as caught'}:\n{raising}{check}"


def _function(name: str, body: str) -> str:
    return f"def {name}():\n{indent(body, '    ')}\n"
