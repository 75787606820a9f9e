"""The fork server: a small, single-threaded process that forks a confined child for each request.

Programs and reports pass through memory that is unmapped before the next fork, so no child can find
another's code or answers in the heap that it inherits.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import gc
import marshal
import mmap
import os
import sys

from . import ordinary, protocol
from .calling.caller import Caller
from .calling.sharing import take_turns
from .confining import scratch
from .confining.boundary import Limits, Sandbox
from .confining.watch import Watch, has_hung_up, wait_for
from .imports import Imports
from .protocol import LARGEST_OUTPUT, LARGEST_REPORT, REPLY, REQUEST
from .seeds import seed_the_unseeded

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

_STEP_SIZE = 16  # The step, and then the turn.
_LONGEST_SET_UP = 600
_NO_OUTPUT = memoryview(b"")


class Server:
    caller: Caller

    def __init__(self, home: str, isolation: str) -> None:
        self.home, self.isolation = home, isolation
        self.pid = os.getpid()
        self.requests, self.replies = os.dup(0), os.dup(1)
        self.obstacle: Exception | None = None
        try:  # Now, while the parent is still reading its files.
            self.boundary = Limits() if isolation == "none" else Sandbox(isolation == "landlock")
        except Exception as error:
            self.obstacle = error
        _caller_named("function")  # Most tasks want it.

    def serve(self) -> None:
        handlers: dict[int, Callable[[Any], None]] = {
            protocol.SET_UP: self.set_up,
            protocol.PRELOAD: self.preload,
            protocol.SET_CALLS: self.set_calls,
        }
        while True:
            operation, start, stop, turns, own_process, size, *more = REQUEST.unpack(self.read(REQUEST.size))
            if operation == protocol.RUN:
                self.run(start, stop, turns, own_process, size, *more)
            else:
                handlers[operation](marshal.loads(self.read(size)))
                gc.freeze()  # A child's collections then leave our pages shared.

    def read(self, size: int) -> bytes:
        data = os.read(self.requests, size)
        if len(data) < size:
            rest = bytearray(size - len(data))
            self.read_into(memoryview(rest))
            data += rest
        return data

    def read_into(self, space: memoryview) -> None:
        while space:
            count = os.readv(self.requests, [space])
            if not count:
                raise EOFError
            space = space[count:]

    def send(self, *parts: bytes | memoryview) -> None:
        sent = os.writev(self.replies, parts)
        for part in parts:
            while sent < len(part):
                sent += os.write(self.replies, memoryview(part)[sent:])
            sent -= len(part)

    def say(self, status: int, text: str) -> None:
        body = text.encode(errors="replace")
        self.send(REPLY.pack(status, 0, 0, len(body), 0, 0), body)

    def set_up(self, settings: dict[str, Any]) -> None:
        self.seconds_left = _LONGEST_SET_UP
        _signal.signal(_signal.SIGALRM, self.check_on_set_up)
        _signal.setitimer(_signal.ITIMER_REAL, 1, 1)
        null = os.open(os.devnull, os.O_RDWR)
        for descriptor in (0, 1, 2):
            os.dup2(null, descriptor)
        os.close(null)
        os.chdir(os.path.join(self.home, "scratch"))
        os.environ.update(HOME=os.getcwd(), TMPDIR=os.getcwd())
        helpers = os.path.join(self.home, "helpers")
        self.data: list[str] = settings["data"]
        self.memory: int = settings["memory"]
        self.caller = _caller_named(settings["caller"])(settings["seed"])
        self.caller.isolation = self.isolation
        try:
            if self.obstacle:
                raise self.obstacle
            self.boundary.confine_server(self.home, self.data)
        except Exception as error:
            return self.say(protocol.NO_BOUNDARY, str(error))
        os.environ.pop("LD_LIBRARY_PATH", None)  # The loader has it, and programs need not.
        self.imports = Imports(helpers)
        ordinary.adapt_interpreter()
        self.reset_scratch()
        self.preload(settings["modules"])
        try:
            description = self.caller.prepare(settings["prelude"], settings["own_source"])
        except ValueError as error:
            return self.say(protocol.BAD_HARNESS, str(error))
        self.reset_scratch()
        self.measure_memory()
        _signal.setitimer(_signal.ITIMER_REAL, 0)
        if _signal.getsignal(_signal.SIGALRM) == self.check_on_set_up:
            _signal.signal(_signal.SIGALRM, _signal.SIG_DFL)
        return self.say(protocol.OK, description)

    def check_on_set_up(self, *_: object) -> None:
        """A prelude or driver that hangs keeps us from our pipe, where we would see the parent go."""
        if has_hung_up(self.requests):
            leave(self.home)
        self.seconds_left -= 1
        if self.seconds_left < 0:
            raise TimeoutError(f"still loading after {_LONGEST_SET_UP} s")

    def preload(self, modules: list[str]) -> None:
        self.imports.preload(modules)
        if self.isolation != "none":
            ordinary.keep_semaphores_in_process()
        seed_the_unseeded()
        self.reset_scratch()
        self.measure_memory()

    def measure_memory(self) -> None:
        """The cap is on top of what we hold, so it does not depend on what other programs imported."""
        addresses = writable = 0
        if sys.platform == "linux":
            with open("/proc/self/statm", "rb") as file:
                sizes = [int(pages) * mmap.PAGESIZE for pages in file.read().split()]
            addresses, writable = sizes[0], sizes[5]
        self.most_memory = writable + self.memory
        bounds = addresses + LARGEST_REPORT, self.most_memory
        self.child_steps = {
            own_process: [(os.close, (self.requests,)), *self.boundary.child_steps(*bounds, own_process)]
            for own_process in (False, True)
        }

    def set_calls(self, job: tuple[str | None, int, list[Any]]) -> None:
        self.caller.set_calls(*job)
        self.measure_memory()

    def reset_scratch(self) -> None:
        if self.data or os.listdir():
            scratch.empty()
            for folder in self.data:
                os.symlink(folder, os.path.basename(folder))

    def run(
        self,
        start: int,
        stop: int,
        turns: int,
        own_process: bool,
        size: int,
        text_size: int,
        limits_size: int,
    ) -> None:
        text_start = _STEP_SIZE + size
        report_start = text_start + text_size
        shared = mmap.mmap(-1, report_start + LARGEST_REPORT)
        view = memoryview(shared)
        steps = view[:_STEP_SIZE].cast("q")
        self.read_into(view[_STEP_SIZE:report_start])
        limits = self.read(limits_size)
        reader, writer = os.pipe()
        child = os.fork()
        if not child:
            os.close(reader)
            shared.seek(report_start)
            program, text = view[_STEP_SIZE:text_start], view[text_start:report_start]
            self.be_child(self.child_steps[own_process], program, text, start, stop, shared, steps, writer)
        os.close(writer)
        output = memoryview(mmap.mmap(-1, LARGEST_OUTPUT)) if self.caller.prints_result else _NO_OUTPUT
        try:
            status, watch, output_size = wait_for(
                lambda: Watch(child, steps, limits, self.most_memory, turns), reader, output, self.requests
            )
        finally:
            self.boundary.kill(child)
            exit_code = os.waitstatus_to_exitcode(os.waitpid(child, 0)[1])
            os.close(reader)
        report = view[report_start : shared.find(b"\0", report_start)]
        step = steps[0]
        if watch and status == protocol.TIMED_OUT:
            step = watch.step if watch.turn == steps[1] or turns == 1 else 0  # The slow turn has just ended.
        if status != protocol.OK:
            output_size = 0  # An endless loop's output is of no use.
        timings = watch.timings() if watch else b""
        header = REPLY.pack(status, exit_code, step, len(report), output_size, len(timings))
        self.send(header, report, output[:output_size], timings)
        self.reset_scratch()

    def be_child(
        self,
        confining: list[protocol.Step],
        program: memoryview,
        text: memoryview,
        start: int,
        stop: int,
        report: mmap.mmap,
        steps: memoryview,
        pipe: int,
    ) -> NoReturn:
        exit_code = 1
        try:
            try:
                for function, arguments in confining:
                    if function(*arguments) == -1:
                        raise OSError(f"{function.__name__}{arguments} failed")
                if os.getppid() != self.pid:
                    os._exit(1)  # The server died before its death could be made to end us.
                code = marshal.loads(program)
                if type(code) is not list:
                    self.caller.make_ready(code, start, pipe)
                if text:
                    with open(protocol.PROGRAM_FILE, "wb") as file:
                        file.write(text)
            except BaseException as error:
                self.say(protocol.FAULT, f"a child could not be prepared: {error!r}")
                raise
            os.close(self.replies)  # From here on, nothing that goes wrong can pass for our fault.
            if type(code) is list:
                take_turns(self.caller, code, report.write, steps)
            else:
                self.caller.run(code, start, stop, report.write, steps, pipe)
            exit_code = 0
        finally:
            os._exit(exit_code)


def _caller_named(name: str) -> Callable[[int], Caller]:
    """Only that module is imported, which keeps the server small."""
    return __import__(f"{__package__}.calling.{name}", fromlist=["CALLER"]).CALLER  # type: ignore[no-any-return]


def main(home: str, isolation: str) -> None:
    server = Server(home, isolation)
    try:
        server.serve()
    except (EOFError, BrokenPipeError):
        pass
    except Exception as error:
        server.say(protocol.FAULT, repr(error))
    finally:
        leave(home)


def leave(home: str) -> NoReturn:
    try:
        os.chdir(home)  # The parent may have been killed, so tidying up falls to us.
        scratch.empty()
        os.rmdir(home)
    finally:
        os._exit(0)
