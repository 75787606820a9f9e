"""The parent's end of one fork server."""

import marshal
import os
import shutil
import signal
import subprocess
import sys
import tempfile
import threading
from contextlib import suppress
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from behavsel_cli.child import protocol
from behavsel_cli.child.protocol import REPLY, REQUEST
from behavsel_cli.errors import BehavselError, NoIsolationError, UsageError
from behavsel_cli.model.programs import Isolation, RunSettings
from behavsel_cli.sandbox import launch
from behavsel_cli.sandbox.preload import reads_own_process, reads_own_text
from behavsel_cli.sandbox.setup import Setup

PORTABLE_MARSHAL = 2  # Every interpreter reads this version, and it never makes two values one object.
_SECONDS_TO_LEAVE = 2  # A server that takes longer is stuck in an import or in the user's own code.

_pipes: set[int] = set()  # Our ends, for every open connection.
_changing_pipes = threading.RLock()  # The collector may close a connection while this is held.


def _let_go_of_pipes() -> None:
    """A server ends when its pipe closes, which a fork of this process must not put off."""
    if _pipes:
        null = os.open(os.devnull, os.O_RDWR)
        for pipe in _pipes:
            os.dup2(null, pipe, inheritable=False)  # The number stays taken, since a file object owns it.
        os.close(null)
        _pipes.clear()
    _changing_pipes.release()


os.register_at_fork(
    before=_changing_pipes.acquire, after_in_parent=_changing_pipes.release, after_in_child=_let_go_of_pipes
)


class ServerLostError(BehavselError):
    """The server died. What it was asked can be asked of a new one."""


class Reply(NamedTuple):
    status: int
    exit_code: int
    step: int
    report: bytes
    output: bytes
    timings: bytes


class Connection:
    def __init__(self, settings: RunSettings, isolation: Isolation, data: tuple[Path, ...] = ()) -> None:
        """Starts the process without waiting for it."""
        self._settings = settings
        self._data = [os.path.abspath(folder) for folder in data]
        self.modules: set[str] = set()
        self._calls: bytes | None = None
        self.setup: Setup | None = None
        self.description = ""
        python = launch.interpreter(settings)
        self._home = Path(tempfile.mkdtemp(prefix="behavsel-")).resolve()
        try:
            for folder in ("scratch", "helpers"):
                (self._home / folder).mkdir()
            command = launch.command(python, isolation, self._home, self._data)
            with _changing_pipes:
                # With these arguments it uses vfork, so the size of this process costs nothing.
                self._process = subprocess.Popen(
                    command,
                    stdin=subprocess.PIPE,
                    stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    env=launch.environment(settings.seed),
                    cwd="/",
                    start_new_session=True,  # No terminal, and Ctrl-C is ours to pass on.
                )
                self._requests = cast(IO[bytes], self._process.stdin)
                self._replies = cast(IO[bytes], self._process.stdout)
                self._complaints = cast(IO[bytes], self._process.stderr)
                _pipes.update((self._requests.fileno(), self._replies.fileno()))
        except BaseException:
            shutil.rmtree(self._home)
            raise

    def set_up(self, setup: Setup, modules: frozenset[str]) -> None:
        for name, content in setup.helpers:
            path = self._home / "helpers" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(content)
        settings = {
            "caller": setup.caller,
            "prelude": setup.prelude,
            "own_source": setup.own_source,
            "data": self._data,
            "modules": sorted(modules),
            "memory": self._settings.memory or setup.memory,
            "seed": self._settings.seed,
        }
        try:
            self._send(protocol.SET_UP, portable(settings))
            reply = self._receive()
        except ServerLostError:
            self._explain_failed_start(modules)
            raise
        self.description = reply.report.decode()
        if reply.status == protocol.NO_BOUNDARY:
            raise NoIsolationError(self.description)
        if reply.status == protocol.BAD_HARNESS:
            raise UsageError(self.description[:1].upper() + self.description[1:])
        self.setup = setup
        self.modules.update(modules)

    def _explain_failed_start(self, modules: frozenset[str]) -> None:
        self._wait()
        complaint = self._complaints.read().decode(errors="replace").strip()[-300:]
        if complaint.startswith("bwrap:"):
            raise NoIsolationError(complaint)
        packages = {name.partition(".")[0] for name in modules} - sys.stdlib_module_names
        if packages and not complaint:
            raise BehavselError(
                f"A fork server died while importing {', '.join(sorted(packages))}. "
                "That is not the programs' fault. Try `behavsel doctor`."
            )
        if self._settings.python and self._process.returncode >= 0:
            raise UsageError(f"{self._settings.python} did not start as Python 3.9 or later. {complaint}")
        if complaint:
            raise BehavselError(f"A fork server failed to start: {complaint}")

    def run(
        self,
        program: bytes,
        modules: frozenset[str],
        calls: bytes,
        start: int,
        stop: int,
        limits: bytes,
        source: str = "",
        turns: int = 1,
    ) -> Reply:
        if not modules <= self.modules:
            self._send(protocol.PRELOAD, portable(sorted(modules - self.modules)))
            self.modules |= modules
        if calls is not self._calls:
            self._send(protocol.SET_CALLS, calls)
            self._calls = calls
        text = source.encode(errors="backslashreplace") if reads_own_text(modules) else b""
        sizes = len(program), len(text), len(limits)
        self._write(
            REQUEST.pack(protocol.RUN, start, stop, turns, reads_own_process(modules), *sizes),
            program,
            text,
            limits,
        )
        return self._receive()

    def _send(self, operation: int, body: bytes) -> None:
        self._write(REQUEST.pack(operation, 0, 0, 0, False, len(body), 0, 0), body)

    def _write(self, *parts: bytes) -> None:
        try:
            self._requests.write(b"".join(parts))
            self._requests.flush()
        except (BrokenPipeError, ValueError):
            raise ServerLostError("A fork server keeps dying.") from None

    def _read(self, size: int) -> bytes:
        data = self._replies.read(size)
        if len(data) < size:
            raise ServerLostError("A fork server keeps dying.")
        return data

    def _receive(self) -> Reply:
        status, exit_code, step, *sizes = REPLY.unpack(self._read(REPLY.size))
        reply = Reply(status, exit_code, step, *map(self._read, sizes))
        if status == protocol.FAULT:
            raise BehavselError(f"A fork server failed: {reply.report.decode(errors='replace')}")
        return reply

    def pin(self, core: int) -> None:
        with suppress(OSError):
            os.sched_setaffinity(self._process.pid, {core})

    def hang_up(self) -> None:
        """Makes the server kill its child, remove its folder and exit."""
        _close(self._requests)

    def _wait(self) -> None:
        try:
            self._process.wait(_SECONDS_TO_LEAVE)
        except subprocess.TimeoutExpired:
            with suppress(ProcessLookupError, PermissionError):  # It has just ended; macOS says the latter.
                os.killpg(self._process.pid, signal.SIGKILL)
            self._process.wait()

    def close(self) -> None:
        self.hang_up()
        self._wait()
        _close(self._replies)
        self._complaints.close()
        with suppress(RecursionError):
            shutil.rmtree(self._home, ignore_errors=True)  # In case the server could not.


def _close(pipe: IO[bytes]) -> None:
    with _changing_pipes, suppress(OSError):
        if not pipe.closed:
            _pipes.discard(pipe.fileno())
            pipe.close()


def portable(value: Any) -> bytes:
    return marshal.dumps(value, PORTABLE_MARSHAL)
