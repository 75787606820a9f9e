"""Spares harmless programs a process each, by giving them turns in one child.

This only ever saves time. A program whose turn does not simply end gets a child of its own for that call.
"""

import marshal
import math
from binascii import a2b_base64
from collections.abc import Sequence
from typing import NamedTuple

from behavsel_cli.child import protocol
from behavsel_cli.child.calling.sharing import END_OF_TURN, PRINTED
from behavsel_cli.sandbox.attempt import Attempt
from behavsel_cli.sandbox.connection import Connection, Reply
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.preload import Exactly, is_heavy
from behavsel_cli.sandbox.proving import Stage
from behavsel_cli.source.harmless import is_harmless, may_hide_a_limit, may_run_when_collected

_LONGEST_CALL = 0.015  # Seconds. Beside a longer call a fork costs little, and the time of a cut is wasted.
_AT_A_LIMIT = b"MemoryError"  # That limit falls a little differently here.
_MOST_TURNS = 200  # In one child, so that the cores stay evenly loaded and reports stay small.
_FEWEST_TURNS = 20  # Fewer are done sooner than another core could be woken.


class _Turn(NamedTuple):
    attempt: Attempt
    start: int
    stop: int


def share_children(attempts: Sequence[Attempt], pool: Pool) -> None:
    """Takes each harmless attempt as far as it gets in its turns."""
    groups: dict[tuple[int, bool], list[Attempt]] = {}
    for attempt in filter(_may_share, attempts):
        groups.setdefault((id(attempt.job), is_heavy(attempt.modules)), []).append(attempt)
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


def _turns_of(attempt: Attempt) -> list[_Turn]:
    count = len(attempt.job.timeouts)
    if attempt.job.setup.process_per_call:
        return [_Turn(attempt, at, at + 1) for at in range(count)]
    return [_Turn(attempt, 0, count)]


def _run(bundle: list[Attempt], pool: Pool, slot: int) -> None:
    modules = frozenset().union(*(attempt.modules for attempt in bundle))
    turns = [turn for attempt in bundle for turn in _turns_of(attempt)]

    job = bundle[0].job
    seconds = min(_LONGEST_CALL, job.load_timeout, *(attempt.brief for attempt in bundle))

    def send_to(server: Connection) -> Reply:
        body = marshal.dumps([(it.attempt.program.code, it.start, it.stop) for it in turns])
        return server.run(body, modules, job.calls, 0, 0, job.limits(seconds, seconds), turns=len(turns))

    while turns:
        *reports, _ = pool.use(slot, bundle[0].server_setup, modules, send_to).report.split(END_OF_TURN)
        for turn, report in zip(turns, reports, strict=False):
            if len(turn.attempt.row) == turn.start and _AT_A_LIMIT not in report:
                turn.attempt.take(_as_if_alone(report))
        stopped = turns[len(reports) :]
        turns = [turn for turn in stopped if turn.attempt is not stopped[0].attempt]


def _as_if_alone(report: bytes) -> Reply:
    if report.startswith(PRINTED):
        return Reply(protocol.OK, 0, protocol.LOADING + 1, b"", a2b_base64(report[len(PRINTED) :]), b"")
    return Reply(protocol.OK, 0, protocol.LOADING + 1, report, b"", b"")
