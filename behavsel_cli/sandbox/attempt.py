"""One program's way through a list of inputs, over as many children as it takes."""

import marshal
import signal
from array import array
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cached_property

from behavsel_cli.child import protocol
from behavsel_cli.child.calling.loops import ENDLESS_STATUS
from behavsel_cli.model.outcomes import UNKNOWN, Frame, Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.values import Text, Unreadable
from behavsel_cli.sandbox.connection import Connection, Reply, portable
from behavsel_cli.sandbox.decode import Outcomes
from behavsel_cli.sandbox.large_results import SMALL, ProgramQuota, RunQuota
from behavsel_cli.sandbox.memo import LARGEST_MEMO, digest
from behavsel_cli.sandbox.proving import Prover, Stage
from behavsel_cli.sandbox.setup import ENDLESS, GLANCE, NOT_RUN, Setup

_TOO_SLOW_TO_READ = Outcome(Kind.VALUE, Unreadable("reading it took too long"))
_PRINTED_TOO_MUCH = Outcome(Kind.VALUE, Unreadable(f"it printed {protocol.LARGEST_OUTPUT >> 20} MiB or more"))
_SENT_FROM_OUTSIDE = {-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP}
_AT_ITS_LIMIT = f"[{protocol.STOPPED}: that is its limit]"
_MEMORY_ADVICE = "the cap on memory was reached; raise --memory"
_KILLED_FOR = {
    protocol.DISK_FULL: f"wrote more than {protocol.DISK_QUOTA >> 20} MiB of files {_AT_ITS_LIMIT}",
    protocol.TOO_MANY_THREADS: f"started more than {protocol.MOST_THREADS} threads {_AT_ITS_LIMIT}",
    protocol.OUT_OF_MEMORY: f"took too much memory [{protocol.STOPPED}: {_MEMORY_ADVICE}]",
}


_SLOW_IMPORTS = 30.0  # Seconds to load a program that imports a package which its server has not.
_LOADING_SHARE = 5  # Under a brief limit, loading gets this many calls' time: it often runs a demo.


@dataclass
class Job:
    """A list of calls, and what all the attempts at it share."""

    setup: Setup
    calls: bytes
    timeouts: list[float]
    has_example: list[bool]
    load_timeout: float
    sends_bytecode: bool
    allows_sharing: bool
    outcomes: Outcomes = field(default_factory=Outcomes)
    texts: dict[bytes, Outcome] = field(default_factory=dict)
    quota: RunQuota = field(default_factory=RunQuota)
    packed: dict[tuple[float, float], bytes] = field(default_factory=dict)

    @cached_property
    def identity(self) -> str:
        return digest((self.calls, self.timeouts, self.has_example))

    @cached_property
    def shortest_timeout(self) -> float:
        return min(self.load_timeout, *self.timeouts)

    def text(self, output: bytes) -> Outcome:
        printed = Outcome(Kind.VALUE, Text(output.decode(errors="surrogateescape")))
        return self.texts.setdefault(output, printed)

    def limits(self, loading: float, brief: float) -> bytes:
        """Loading's limit and then each call's, as the server takes them."""
        if (loading, brief) not in self.packed:
            seconds = [loading, *(min(timeout, brief) for timeout in self.timeouts)]
            self.packed[loading, brief] = array("d", seconds).tobytes()
        return self.packed[loading, brief]


@dataclass(eq=False)
class Attempt:
    program: Program
    job: Job
    server_setup: Setup
    modules: frozenset[str]
    slow_imports: bool
    brief: float  # Seconds for a call, if that is less than its timeout.
    waits_left: float
    prover: Prover = field(default_factory=Prover)
    row: Row = field(default_factory=list)
    slowest: float = 0.0  # Seconds, of its loading and of the calls that it finished.
    slow_calls: int = 0  # Of those, the ones that took longer than a glance.
    recalled: list[Reply] = field(default_factory=list)  # Of an identical run; used in place of children.
    replies: list[Reply] | None = None  # Kept only if the run is to be remembered.
    kills: int = 0
    received: int = 0  # Bytes.
    quota: ProgramQuota | None = None  # Made with the first large result.

    @property
    def done(self) -> bool:
        return len(self.row) == len(self.job.timeouts)

    def identity(self) -> object:
        """Before it starts: equal for attempts that would get the same replies."""
        return self.program, self.job.identity, self.brief, self.waits_left, self.prover.stage

    def send_to(self, server: Connection) -> Reply:
        code = (self.prover.code or self.program.code) if self.job.sends_bytecode else None
        body = marshal.dumps(code) if code else portable(self.program.source)
        limits = self.job.limits(self._loading_limit(), min(self.brief, self.prover.limit))
        return server.run(
            body, self.modules, self.job.calls, len(self.row), self._stop(), limits, self.program.source
        )

    def _loading_limit(self) -> float:
        if self.slow_imports:
            return max(self.job.load_timeout, _SLOW_IMPORTS)
        return min(self.job.load_timeout, _LOADING_SHARE * min(self.brief, self.prover.limit))

    def _stop(self) -> int:
        return len(self.row) + 1 if self.job.setup.process_per_call else len(self.job.timeouts)

    def skip_if_hopeless(self) -> None:
        """Spares a child for a program that is known not to load."""
        error = self.program.compiled if self.job.sends_bytecode else None
        if self.program.unreadable:
            self._fill(_load_failure(self.program.unreadable))
        elif isinstance(error, SyntaxError):
            frames = (Frame(error.lineno or 1, "<module>"),)
            self._fill(_load_failure(f"{type(error).__name__}: {error.msg}", frames))

    def _fill(self, outcome: Outcome) -> None:
        self.row += [outcome] * (len(self.job.timeouts) - len(self.row))

    def take(self, reply: Reply) -> None:
        """Adds the calls that a child finished, and the one that ended it."""
        if self.replies is not None:
            self.received += len(reply.report) + len(reply.output)
            self.replies.append(reply)
            if self.received > LARGEST_MEMO:
                self.replies = None
        if reply.status == protocol.OK and reply.exit_code in _SENT_FROM_OUTSIDE and self.kills < 2:
            self.kills += 1  # Someone else's kill is not the program's result, unless it happens again.
            return
        self.kills = 0
        start, stop = len(self.row), self._stop()
        lines = reply.report.split(b"\n", stop - start)[:-1]
        # A child can finish the call, and start another, between the watchdog's verdict and the kill.
        just_in_time = reply.status == protocol.TIMED_OUT and lines and reply.step // 2 <= start + len(lines)
        if len(reply.report) < SMALL:
            self.row += map(self.job.outcomes.__getitem__, lines)
        else:
            for line in lines:
                self._add_within_quota(line, self.job.outcomes.__getitem__)
        if lines and self.row[start].kind is Kind.LOAD:
            self._fill(self.row[start])
        elif len(self.row) < stop and not just_in_time and not (lines and self.row[-1].kind is Kind.MEMORY):
            self._add_ending(reply, loading=reply.step <= protocol.LOADING and not lines)
        if reply.timings and self.prover.stage is not Stage.WATCHED:
            self._note_timings(reply.timings)
        if self.waits_left <= 0:
            self._fill(NOT_RUN)

    def _add_within_quota(self, result: bytes, read: Callable[[bytes], Outcome]) -> None:
        self.quota = self.quota or ProgramQuota(self.job.quota)
        self.row.append(self.quota.admit(result, read, self.job.has_example[len(self.row)]))

    def _add_ending(self, reply: Reply, loading: bool) -> None:
        had_full_time = self._loading_limit() >= self.job.load_timeout
        if reply.status == protocol.TIMED_OUT and self.prover.tries_again():
            return
        if reply.exit_code == ENDLESS_STATUS and self.prover.stage is Stage.WATCHED:
            if loading:
                self._fill(_load_failure("timed out while loading"))
            else:
                self.row.append(ENDLESS)
        elif loading and reply.status != protocol.TIMED_OUT:
            self._fill(_load_failure(f"{_how_it_ended(reply)} while loading"))
        elif loading:
            self._fill(_load_failure("timed out while loading") if had_full_time else UNKNOWN)
        elif reply.status == protocol.TIMED_OUT:
            self.row.append(self._out_of_time(reading_result=bool(reply.step % 2)))
        elif reply.status == protocol.OUT_OF_MEMORY:
            self.row.append(Outcome.failed(Kind.MEMORY, "MemoryError", _how_it_ended(reply)))
        elif reply.status != protocol.OK or reply.exit_code < 0:
            self.row.append(Outcome.failed(Kind.CRASH, "Crash", _how_it_ended(reply)))
        elif self.job.setup.prints_result and reply.exit_code == 0:
            if len(reply.output) < protocol.LARGEST_OUTPUT:
                self._add_within_quota(reply.output, self.job.text)
            else:
                self.row.append(_PRINTED_TOO_MUCH)  # Its start alone could agree with another's.
        else:
            self.row.append(Outcome.failed(Kind.EXIT, "Exit", _how_it_ended(reply)))

    def _out_of_time(self, reading_result: bool) -> Outcome:
        self.waits_left -= 1
        timeout = self.job.timeouts[len(self.row)]
        if self.brief < timeout:
            return UNKNOWN
        if reading_result:
            return _TOO_SLOW_TO_READ
        return Outcome.failed(Kind.TIMEOUT, "Timeout", f"ran past {timeout:g} s")

    def _note_timings(self, timings: bytes) -> None:
        for step, seconds in protocol.TIMING.iter_unpack(timings):
            finished = self.row[max(step // 2 - 1, 0) :][:1]
            if finished and finished[0].kind not in (Kind.UNKNOWN, Kind.TIMEOUT, Kind.LOAD):
                self.slowest = max(self.slowest, seconds)
                if step > protocol.LOADING and seconds > GLANCE / 2:  # The watchdog sees a call's start late.
                    self.slow_calls += 1


def _load_failure(message: str, frames: tuple[Frame, ...] = ()) -> Outcome:
    return Outcome.failed(Kind.LOAD, "LoadError", message, frames)


def _how_it_ended(reply: Reply) -> str:
    if reply.status in _KILLED_FOR:
        return _KILLED_FOR[reply.status]
    if reply.exit_code < 0:
        return f"was ended by signal {-reply.exit_code} ({signal.strsignal(-reply.exit_code)})"
    return f"exited with status {reply.exit_code}"
