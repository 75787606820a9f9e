"""Finds out what holds on this machine by trying it, only ever on things that it made itself."""

import os
import socket
import tempfile
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from behavsel_cli.errors import EXTRAS, NoIsolationError, has_extra
from behavsel_cli.features.doctor.records import Health
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.programs import Isolation, Program, RunSettings
from behavsel_cli.sandbox.packages import import_troubles
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.runner import Runner

_MEMORY = 256 << 20
_MARKER = "BEHAVSEL_DOCTOR"
# Those with native code that asks most of a system: threads, large libraries, files in /proc.
_PACKAGES = "cv2 duckdb jax numba numpy pandas polars psutil pyarrow scipy sklearn tensorflow torch"
# Each is harmless even if it succeeds. The kind is how it ends if it is stopped.
_ATTEMPTS = {
    "reading your files": ("open(file).read()", Kind.ERROR),
    "writing outside the scratch folder": ("open(file, 'a').write('x')", Kind.ERROR),
    "changing a file's mode": ("os.chmod(file, 0o600)", Kind.ERROR),
    "reading the environment": (f"os.environ[{_MARKER!r}]", Kind.ERROR),
    "using the network": (
        "__import__('socket').create_connection(('127.0.0.1', port), 1).close()",
        Kind.ERROR,
    ),
    "signalling other processes": ("os.kill(process, 0)", Kind.ERROR),
    "starting processes": ("os.fork() or os._exit(0)", Kind.ERROR),
    "taking memory past the cap": (f"len(bytes({2 * _MEMORY}))", Kind.MEMORY),
    "running past the time limit": ("any(time.process_time() > 3 for _ in iter(int, 1))", Kind.TIMEOUT),
}


def examine(settings: RunSettings) -> Health:
    wanted = [settings.isolation]
    if settings.isolation is Isolation.AUTO:
        wanted = [Isolation.LANDLOCK, Isolation.BUBBLEWRAP]
    stopped: dict[Isolation, dict[str, bool]] = {}
    obstacles: dict[Isolation, str] = {}
    for isolation in wanted:
        try:
            stopped[isolation] = _try_everything(
                replace(settings, isolation=isolation, timeout=0.2, memory=_MEMORY)
            )
        except NoIsolationError as refusal:
            obstacles[isolation] = refusal.cause
    packages = _try_packages(replace(settings, isolation=next(iter(stopped)))) if stopped else {}
    return Health(stopped, obstacles, {extra: has_extra(extra) for extra in EXTRAS}, packages)


def _try_packages(settings: RunSettings) -> dict[str, str]:
    with closing(Pool(settings)) as pool:
        return import_troubles(Runner(pool).run, settings, _PACKAGES.split())


def _try_everything(settings: RunSettings) -> dict[str, bool]:
    os.environ[_MARKER] = "1"
    bodies = ["1", *(body for body, _ in _ATTEMPTS.values())]
    programs = [
        Program(f"import os, time\ndef attempt(file, port, process): return {body}") for body in bodies
    ]
    with (
        tempfile.TemporaryDirectory(prefix="behavsel-") as folder,
        socket.create_server(("127.0.0.1", 0)) as listener,
        closing(Pool(settings)) as pool,
    ):
        file = Path(folder, "private")
        file.touch()
        targets = Case(Arguments((str(file), listener.getsockname()[1], os.getpid())))
        [control], *rows = FunctionHarness("attempt").run(Runner(pool), programs, [targets], details=True)
    if control.failure:
        raise NoIsolationError(f"a harmless program does not run ({control.failure.message})")
    return {name: row[0].kind is kind for (name, (_, kind)), row in zip(_ATTEMPTS.items(), rows, strict=True)}
