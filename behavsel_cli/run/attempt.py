"""One program's way through a list of inputs, over as many children as it takes."""

import marshal
import signal
from collections.abc import Callable
from dataclasses import dataclass, field

from behavsel_cli.child import protocol
from behavsel_cli.model.outcomes import Frame, Kind, Outcome, Row
from behavsel_cli.model.programs import CallKind, Program
from behavsel_cli.model.values import Text, Unreadable
from behavsel_cli.run.connection import Connection, Reply, portable
from behavsel_cli.run.decode import Outcomes
from behavsel_cli.run.memo import LARGEST_MEMO
from behavsel_cli.run.pace import Limits, Pace
from behavsel_cli.run.room import SMALL, Room, RunRoom

CUT_SHORT = Outcome.failed(Kind.UNKNOWN, "Unknown", "cut short under a reduced time limit")
_TOO_SLOW_TO_READ = Outcome(Kind.VALUE, Unreadable("reading it took too long"))
_PRINTED_TOO_MUCH = Outcome(Kind.VALUE, Unreadable(f"it printed {protocol.LARGEST_OUTPUT >> 20} MiB or more"))
_SENT_FROM_OUTSIDE = {-signal.SIGKILL, -signal.SIGTERM, -signal.SIGINT, -signal.SIGHUP}
_KILLED_FOR = {
    protocol.DISK_FULL: f"wrote more than {protocol.DISK_QUOTA >> 20} MiB of files",
    protocol.TOO_MANY_THREADS: f"started more than {protocol.MOST_THREADS} threads",
}


@dataclass
class Job:
    """What all the attempts of one run share."""

    kind: CallKind
    calls: bytes
    size: int
    limits: Limits
    sends_bytecode: bool
    outcomes: Outcomes = field(default_factory=Outcomes)
    texts: dict[bytes, Outcome] = field(default_factory=dict)
    room: RunRoom = field(default_factory=RunRoom)

    def text(self, output: bytes) -> Outcome:
        printed = Outcome(Kind.VALUE, Text(output.decode(errors="surrogateescape")))
        return self.texts.setdefault(output, printed)


@dataclass(eq=False)
class Attempt:
    program: Program
    job: Job
    pace: Pace
    modules: frozenset[str]
    slow_imports: bool
    row: Row = field(default_factory=list)
    seconds: dict[int, float] = field(default_factory=dict)  # Of finished calls that were slow.
    recalled: list[Reply] = field(default_factory=list)  # Of an identical run; used in place of children.
    replies: list[Reply] | None = None  # Kept only if the run is to be remembered.
    cuts: int = 0
    kills: int = 0
    received: int = 0  # Bytes.
    room: Room | None = None  # Made with the first large result.
    reloading: float = 0.0  # Seconds, since it last finished a call.

    @property
    def done(self) -> bool:
        return len(self.row) == self.job.size

    def send_to(self, server: Connection) -> Reply:
        code = self.program.code if self.job.sends_bytecode else None
        body = marshal.dumps(code) if code else portable(self.program.source)
        limits = self.job.limits.packed(self.pace, self.slow_imports)
        return server.run(body, self.modules, self.job.calls, len(self.row), self._stop(), limits)

    def _stop(self) -> int:
        alone = self.job.kind in (CallKind.STDIN, CallKind.SCRIPT, CallKind.PROBE)
        if alone or self.job.limits.is_trial(len(self.row), self.pace):
            return len(self.row) + 1
        return self.job.size

    def skip_if_hopeless(self) -> None:
        """Spares a child for a program that is known not to load."""
        error = self.program.compiled if self.job.sends_bytecode else None
        if self.program.unreadable:
            self._fail_to_load(_load_failure(self.program.unreadable))
        elif isinstance(error, SyntaxError):
            frames = (Frame(error.lineno or 1, "<module>"),)
            self._fail_to_load(_load_failure(f"{type(error).__name__}: {error.msg}", frames))
        elif self.pace.stuck_loading:
            self._fail_to_load(_load_failure("timed out while loading"))

    def _fail_to_load(self, outcome: Outcome) -> None:
        self.row += [outcome] * (self.job.size - len(self.row))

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
                self._add_within_room(line, self.job.outcomes.__getitem__)
        if lines and self.row[start].kind is Kind.LOAD:
            self._fail_to_load(self.row[start])
        elif len(self.row) < stop and not just_in_time and not (lines and self.row[-1].kind is Kind.MEMORY):
            self._add_ending(reply, loading=reply.step <= protocol.LOADING and not lines)
        if reply.timings:
            self._note_timings(reply.timings, start)
        if self.row[start] is not CUT_SHORT:
            self.reloading = 0.0
        self.pace.tried = True
        while not self.done and self.job.limits.gives_up(len(self.row), self.pace, self.cuts, self.reloading):
            self.row.append(CUT_SHORT)

    def _add_within_room(self, result: bytes, read: Callable[[bytes], Outcome]) -> None:
        self.room = self.room or Room(self.job.room)
        self.row.append(self.room.admit(result, read, self.job.limits.has_example(len(self.row))))

    def _add_ending(self, reply: Reply, loading: bool) -> None:
        if loading:
            self.pace.stuck_loading = reply.status == protocol.TIMED_OUT
            ending = "timed out" if self.pace.stuck_loading else _how_it_ended(reply)
            self._fail_to_load(_load_failure(f"{ending} while loading"))
        elif reply.status == protocol.TIMED_OUT:
            self.row.append(_TOO_SLOW_TO_READ if reply.step % 2 else self._timeout())
        elif reply.status != protocol.OK or reply.exit_code < 0:
            self.row.append(Outcome.failed(Kind.CRASH, "Crash", _how_it_ended(reply)))
        elif self.job.kind is CallKind.STDIN and reply.exit_code == 0:
            if len(reply.output) < protocol.LARGEST_OUTPUT:
                self._add_within_room(reply.output, self.job.text)
            else:
                self.row.append(_PRINTED_TOO_MUCH)  # Its start alone could agree with another's.
        else:
            self.row.append(Outcome.failed(Kind.EXIT, "Exit", _how_it_ended(reply)))

    def _timeout(self) -> Outcome:
        position = len(self.row)
        if self.job.limits.note_timeout(position, self.pace):
            return Outcome.failed(Kind.TIMEOUT, "Timeout", f"ran past {self.job.limits.full[position]:g} s")
        self.cuts += 1
        return CUT_SHORT

    def _note_timings(self, timings: bytes, start: int) -> None:
        for step, seconds in protocol.TIMING.iter_unpack(timings):
            position = step // 2 - 1
            self.reloading += seconds * (step == protocol.LOADING)
            if step % 2 == 0 and start <= position < len(self.row) and self.row[position].kind is Kind.VALUE:
                self.seconds[position] = seconds
                self.job.limits.note_finish(position, self.pace, seconds)


def split_branches(traced: Outcome) -> tuple[Outcome, frozenset[str]]:
    match traced.value:
        case [value, str(branches)]:
            return Outcome(Kind.VALUE, value), frozenset(branches.split(","))
    too_heavy = traced.failure and traced.failure.names[0] == "TooHeavy"
    return CUT_SHORT if too_heavy else traced, frozenset()


def _load_failure(message: str, frames: tuple[Frame, ...] = ()) -> Outcome:
    return Outcome.failed(Kind.LOAD, "LoadError", message, frames)


def _how_it_ended(reply: Reply) -> str:
    if reply.status in _KILLED_FOR:
        return _KILLED_FOR[reply.status]
    if reply.exit_code < 0:
        return f"was ended by signal {-reply.exit_code} ({signal.strsignal(-reply.exit_code)})"
    return f"exited with status {reply.exit_code}"
