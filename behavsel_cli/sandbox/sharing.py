"""Spares harmless programs a process each, by giving them turns in one child.

This only ever saves time. A program whose turn does not end as it would alone gets a child of its own.
"""

import marshal
import math
from binascii import a2b_base64
from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

from behavsel_cli.child import protocol
from behavsel_cli.child.calling.sharing import END_OF_TURN, PRINTED
from behavsel_cli.sandbox.attempt import Attempt
from behavsel_cli.sandbox.connection import Connection, Reply
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.preload import Exactly, weight
from behavsel_cli.sandbox.proving import Stage
from behavsel_cli.source.harmless import is_harmless, may_hide_a_limit, may_run_when_collected

_LONGEST_CALL = 0.05  # Seconds. Beside a longer call a fork costs little, and the time of a cut is wasted.
_AT_A_LIMIT = b"MemoryError"  # That limit falls a little differently here.
_MOST_TURNS = 200  # In one child, so that the cores stay evenly loaded and reports stay small.
_FEWEST_TURNS = 20  # Fewer are done sooner than another core could be woken.


class _Turn(NamedTuple):
    attempt: Attempt
    start: int
    stop: int


def share_children(attempts: Sequence[Attempt], pool: Pool) -> None:
    """Takes each harmless attempt as far as it gets in its turns."""
    groups: dict[tuple[int, int, float], list[Attempt]] = {}
    for attempt in filter(_may_share, attempts):
        groups.setdefault((id(attempt.job), weight(attempt.modules), _glance(attempt)), []).append(attempt)
    bundles = []
    for group in groups.values():
        each = len(_turns_of(group[0]))
        if (total := each * len(group)) > 1:
            size = max(min(math.ceil(total / pool.size), _MOST_TURNS), _FEWEST_TURNS)
            step = math.ceil(size / each)
            bundles += [group[at : at + step] for at in range(0, len(group), step)]
    pool.share_out(bundles, lambda slot, bundle: _run(bundle, pool, slot))


def _may_share(attempt: Attempt) -> bool:
    job, setup = attempt.job, attempt.server_setup
    return (
        job.allows_sharing
        and not (attempt.recalled or setup.prelude or setup.helpers or type(attempt.modules) is Exactly)
        and attempt.prover.stage is not Stage.WATCHED
        and is_harmless(attempt.program, streams=setup.prints_result)
        and not may_run_when_collected(attempt.program)
        and not may_hide_a_limit(attempt.program)
    )


def _glance(attempt: Attempt) -> float:
    """The limit under which a child of its own would first make each call."""
    return min(attempt.brief, attempt.prover.limit)


def _turns_of(attempt: Attempt) -> list[_Turn]:
    count = len(attempt.job.timeouts)
    if attempt.job.setup.process_per_call:
        return [_Turn(attempt, at, at + 1) for at in range(count)]
    return [_Turn(attempt, 0, count)]


def _run(bundle: list[Attempt], pool: Pool, slot: int) -> None:
    modules = frozenset().union(*(attempt.modules for attempt in bundle))
    turns = [turn for attempt in bundle for turn in _turns_of(attempt)]

    job = bundle[0].job
    seconds = min(_LONGEST_CALL, job.load_timeout, _glance(bundle[0]))
    # Then a cut is what a child of its own would have met too, and is no verdict.
    cuts_stand = seconds == _glance(bundle[0]) < job.shortest_timeout

    def send_to(server: Connection) -> Reply:
        body = marshal.dumps([(it.attempt.program.code, it.start, it.stop) for it in turns])
        return server.run(body, modules, job.calls, 0, 0, job.limits(seconds, seconds), turns=len(turns))

    while turns:
        reply = pool.use(slot, bundle[0].server_setup, modules, send_to)
        *reports, unfinished = reply.report.split(END_OF_TURN)
        replies = list(map(_as_if_alone, reports))
        is_cut = reply.status == protocol.TIMED_OUT and reply.step > protocol.LOADING
        if is_cut and cuts_stand and not unfinished.startswith(PRINTED):
            replies.append(reply._replace(report=unfinished))
        timings = _by_turn(reply.timings)
        for position, (turn, own) in enumerate(zip(turns, replies, strict=False)):
            if len(turn.attempt.row) == turn.start and _AT_A_LIMIT not in own.report:
                turn.attempt.take(own._replace(timings=timings[position]) if reply.timings else own)
        turns = _remaining(turns[len(reports) :])


def _by_turn(timings: bytes) -> defaultdict[int, bytes]:
    parts: defaultdict[int, bytes] = defaultdict(bytes)
    for number, seconds in protocol.TIMING.iter_unpack(timings):
        turn, step = divmod(number, protocol.STEPS_PER_TURN)
        parts[turn] += protocol.TIMING.pack(step, seconds)
    return parts


def _remaining(turns: list[_Turn]) -> list[_Turn]:
    """The first of these ended its child. That program has more turns only if it can go straight on."""
    if not turns:
        return []
    attempt, _, stop = turns[0]
    goes_on = len(attempt.row) == stop and attempt.prover.stage is not Stage.WATCHED
    return [turn for turn in turns[1:] if goes_on or turn.attempt is not attempt]


def _as_if_alone(report: bytes) -> Reply:
    if report.startswith(PRINTED):
        return Reply(protocol.OK, 0, protocol.LOADING + 1, b"", a2b_base64(report[len(PRINTED) :]), b"")
    return Reply(protocol.OK, 0, protocol.LOADING + 1, report, b"", b"")
