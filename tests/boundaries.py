"""Runs a test under each boundary that this machine offers."""

import pytest

from behavsel_cli import Behavsel, NoIsolationError

HEAD = "import ctypes, fcntl, os, resource, signal, socket, subprocess, sys, threading, time\n"


def _works(isolation):
    try:
        with Behavsel(isolation=isolation, jobs=1) as behavsel:
            behavsel.cluster(["def f(x): return x"], inputs=[0])
    except NoIsolationError:
        return False
    return True


AVAILABLE = list(filter(_works, ["landlock", "bubblewrap"]))
every_boundary = pytest.mark.parametrize(
    "boundary",
    [
        pytest.param(name, marks=pytest.mark.skipif(name not in AVAILABLE, reason="not available here"))
        for name in ("landlock", "bubblewrap")
    ],
)


def outputs(space, isolation, statements, argument=0, *options, env=None):
    """Runs each statement as a candidate of its own. `x` is the argument; finishing gives 'done'."""
    sources = [f"{HEAD}def f(x):\n    {statement}\n    return 'done'\n" for statement in statements]
    folder = space.candidates(*sources, inputs=f"[{argument}]")
    signatures = space.signatures(folder, "--isolation", isolation, "--timeout", 10, *options, env=env)
    return {statement: signatures[index][0] for index, statement in enumerate(statements)}
