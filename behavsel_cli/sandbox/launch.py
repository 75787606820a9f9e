"""The command line and environment that start a fork server."""

import os
import shutil
import subprocess
import sys
from functools import cache
from pathlib import Path

import behavsel_cli.child
from behavsel_cli.errors import NoIsolationError, UsageError
from behavsel_cli.model.programs import Isolation, RunSettings

_CHILD = Path(behavsel_cli.child.__file__).parent
# The package is loaded as `child`, so that the interpreter need not have behavsel installed.
_IMPORT_CHILD = "import sys; sys.path[0] = sys.argv[1]; import child; del sys.path[0]; "
_SERVE = _IMPORT_CHILD + "from child.server import main; main(*sys.argv[2:])"
_LIST_PATHS = (
    _IMPORT_CHILD + "from child.confining.paths import *; "
    "print(*readable_paths(), os.path.realpath(sys.executable), "
    "os.path.join(sys.prefix, 'pyvenv.cfg'), sep='\\n')"
)
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
_NEEDED_TO_START = ("LD_LIBRARY_PATH", "OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


def interpreter(settings: RunSettings) -> str:
    if settings.python is None:
        return sys.executable
    found = shutil.which(settings.python) or shutil.which(Path(settings.python, "bin", "python"))
    if not found:
        raise UsageError(
            f"--python {settings.python}: no such interpreter. Give a path like venv/bin/python."
        )
    return os.path.abspath(found)  # Not resolved: a link is what tells an interpreter its venv.


def environment(seed: int) -> dict[str, str]:
    return {
        "PYTHONHASHSEED": str(seed % 2**32),
        "PYTHONUTF8": "1",
        "PATH": os.defpath,
        "MPLBACKEND": "Agg",
        "MALLOC_ARENA_MAX": "1",  # Each further arena would take 64 MB of the memory cap.
        "LD_BIND_NOW": "1",  # Otherwise every child resolves the same symbols again.
        **{f"{library}_NUM_THREADS": "1" for library in _ONE_THREAD},
        **{name: os.environ[name] for name in _NEEDED_TO_START if name in os.environ},
    }


def command(python: str, isolation: Isolation, home: Path, data: list[str]) -> list[str]:
    serve = [python, "-c", _SERVE, str(_CHILD.parent), str(home), isolation.value]
    if isolation is not Isolation.BUBBLEWRAP:
        return serve
    bubblewrap = shutil.which("bwrap")
    if not bubblewrap:
        raise NoIsolationError("bubblewrap is not installed")
    words = [bubblewrap, "--unshare-all", "--as-pid-1", "--cap-drop", "ALL", "--proc", "/proc"]
    for number, name in enumerate(("stdin", "stdout", "stderr")):
        words += ["--symlink", f"/proc/self/fd/{number}", f"/dev/{name}"]
    if (binary := os.path.realpath(python)) != python:  # It may find its library relative to its real place.
        words += ["--symlink", binary, python]
    for path in (*_interpreter_paths(python), str(_CHILD), str(home), *data):
        if not path.startswith("/proc/"):
            words += [
                "--dev-bind" if path.startswith("/dev/") and not Path(path).is_dir() else "--ro-bind-try"
            ]
            words += [path, path]
    scratch = str(home / "scratch")
    writable = ["--dev-bind", os.devnull, os.devnull, "--bind", scratch, scratch]
    return [*words, *writable, "--remount-ro", "/proc", "--remount-ro", "/", *serve]


@cache
def _interpreter_paths(python: str) -> list[str]:
    listing = [python, "-c", _LIST_PATHS, str(_CHILD.parent)]
    done = subprocess.run(listing, env=environment(0), cwd="/", capture_output=True, text=True, check=False)
    if done.returncode or not done.stdout:
        raise UsageError(f"{python} did not start as Python 3.9 or later: {done.stderr.strip()[-300:]}")
    return done.stdout.splitlines()
