"""The command line and environment that start a fork server."""

import ast
import os
import shutil
import subprocess
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import behavsel_cli.child
from behavsel_cli.child.confining import policy
from behavsel_cli.errors import NoIsolationError, UsageError
from behavsel_cli.model.programs import Isolation, RunSettings

_CHILD = Path(behavsel_cli.child.__file__).parent
# The package is loaded as `child`, so that the interpreter need not have behavsel installed.
_IMPORT_CHILD = "import sys; sys.path[0] = sys.argv[1]; import child; del sys.path[0]; "
_SERVE = _IMPORT_CHILD + "from child.server import main; main(*sys.argv[2:])"
_LIST_RULES = _IMPORT_CHILD + "from child.confining.policy import *; print(ascii(interpreter_rules()))"
_ONE_THREAD = ("OMP", "OPENBLAS", "MKL", "NUMEXPR", "NUMBA")
_NEEDED_TO_START = ("OPENBLAS_CORETYPE", "OPENBLAS_L2_SIZE")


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
    """Never LD_BIND_NOW, which would spare each child some work: Intel's MKL cannot load under it."""
    folders = filter(None, os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep))
    libraries = os.pathsep.join(map(os.path.abspath, folders))  # A server starts in another folder.
    return {
        **({"LD_LIBRARY_PATH": libraries} if libraries else {}),
        "PYTHONHASHSEED": str(seed % 2**32),
        "PYTHONUTF8": "1",
        "PATH": os.defpath,
        "MPLBACKEND": "Agg",
        "MALLOC_ARENA_MAX": "1",  # Each further arena would keep freed memory of its own.
        "JOBLIB_MULTIPROCESSING": "0",  # `n_jobs` then runs in this process.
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
    own = [(str(_CHILD), policy.READ), (str(home), policy.READ)]
    rules = [
        *_interpreter_rules(python, tuple(environment(0).items())),
        *own,
        *policy.task_rules(str(home), data),
    ]
    return [*words, *_mounts(rules), "--remount-ro", "/proc", "--remount-ro", "/", *serve]


def _mounts(rules: "list[policy.Rule]") -> Iterator[str]:
    """Puts each path at its real place, with the links that lead there, so that it resolves as outside."""
    links: dict[str, str] = {}
    places = {_follow(path, links): access for path, access in rules if not path.startswith("/proc/")}

    def is_shown(path: str) -> bool:
        return any(str(parent) in places for parent in Path(path).parents)

    for link, target in links.items():
        if not is_shown(link):
            yield from ("--symlink", target, link)
    for place, access in sorted(places.items()):  # A folder comes before what is in it.
        if Path(place).is_char_device():
            yield from ("--dev-bind", place, place)
        elif access == policy.WRITE:
            yield from ("--bind", place, place)
        elif not is_shown(place):
            yield from ("--ro-bind-try", place, place)


def _follow(path: str, links: dict[str, str]) -> str:
    """The real path. Adds the links on the way to `links`."""
    real = os.sep
    for name in Path(path).parts:
        real = os.path.normpath(os.path.join(real, name))
        if os.path.islink(real):
            if real not in links:
                links[real] = os.readlink(real)
                _follow(os.path.join(os.path.dirname(real), links[real]), links)
            real = os.path.realpath(real)
    return real


@cache
def _interpreter_rules(python: str, variables: tuple[tuple[str, str], ...]) -> "list[policy.Rule]":
    listing = [python, "-c", _LIST_RULES, str(_CHILD.parent)]
    done = subprocess.run(listing, env=dict(variables), cwd="/", capture_output=True, text=True, check=False)
    if done.returncode or not done.stdout:
        raise UsageError(f"{python} did not start as Python 3.9 or later: {done.stderr.strip()[-300:]}")
    return list(ast.literal_eval(done.stdout.splitlines()[-1]))
