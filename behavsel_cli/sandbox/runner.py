"""Runs programs on cases: the one way into the sandbox."""

import math
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache, partial
from types import CodeType
from weakref import WeakKeyDictionary

from behavsel_cli.child.protocol import BRANCHES, RESULTS
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Files, Isolation, Program
from behavsel_cli.sandbox.attempt import Attempt, Job
from behavsel_cli.sandbox.connection import portable
from behavsel_cli.sandbox.memo import Memo, digest, surroundings_key
from behavsel_cli.sandbox.packages import check_packages
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.preload import Preloads
from behavsel_cli.sandbox.proving import Prover, Stage
from behavsel_cli.sandbox.setup import FULL, GLANCE, Patience, Setup
from behavsel_cli.sandbox.sharing import share_children
from behavsel_cli.source.fingerprint import fingerprint, is_harmless_prelude
from behavsel_cli.source.state import carries_state

Progress = Callable[[int, int], None]  # Programs finished, and their total.
Work = Sequence[tuple[Program, Sequence[Case]]]

_OWN_MARGIN = 3  # A brief limit is at least this many times the program's slowest call so far.
# A loop that adds this many bytes a round fills at most so much memory in a second.
_SMALL_ITEMS, _FASTEST_GROWTH = 16, 1 << 30


class Runner:
    """Lasts for one task, on a pool that may outlast it. It spreads each run over the cores itself."""

    def __init__(self, pool: Pool, progress: Progress | None = None, memo: Memo | None = None) -> None:
        self.settings, self.jobs = pool.settings, pool.size
        self._pool, self._progress, self._memo = pool, progress, memo
        self._server_for = cache(_server_for)
        self._watched: WeakKeyDictionary[Program, CodeType | None] = WeakKeyDictionary()
        self._slowest: WeakKeyDictionary[Program, float] = WeakKeyDictionary()
        self._slow_calls: WeakKeyDictionary[Program, int] = WeakKeyDictionary()
        self._fingerprints: dict[bool, WeakKeyDictionary[Program, Hashable]] = {
            exact: WeakKeyDictionary() for exact in (False, True)
        }

    def isolation(self, setup: Setup) -> Isolation:
        """The boundary in use. Raises NoIsolationError if there is none."""
        if self._pool.proven is None:
            self.description(setup)
        assert self._pool.proven
        return self._pool.proven

    def description(self, setup: Setup) -> str:
        """What the caller has to say of the setup's own source, once it has loaded that."""
        modules, _ = Preloads(setup).of("")
        return self._pool.use(0, replace(setup, entry=None), modules, lambda server: server.description)

    def timeout(self, setup: Setup) -> float:
        return self.settings.timeout or setup.timeout

    def slowest(self, program: Program) -> float:
        """Seconds, of the calls that it has finished. A few milliseconds or less show as 0."""
        return self._slowest.get(program, 0.0)

    def slow_calls(self, program: Program) -> int:
        """How many of the calls that it has finished took longer than a glance."""
        return self._slow_calls.get(program, 0)

    def twin_key(self, program: Program, setup: Setup, exact: bool = False) -> Hashable:
        """Equal for programs that run as one. With `exact`, their errors have the same lines too."""
        # A driver, a helper or a prelude can look at a program's text and local names.
        if setup.needs_source or setup.own_source or setup.helpers or not is_harmless_prelude(setup.prelude):
            return program.source, program.unreadable, program.files
        known = self._fingerprints[exact]
        if program not in known:
            known[program] = fingerprint(program, exact), program.files, program.lines if exact else ()
        return known[program]

    def run(self, work: Work, setup: Setup, wanted: int = RESULTS, patience: Patience = FULL) -> list[Row]:
        """A row for each program. `wanted` is what the children report, as `protocol` names it."""
        jobs: dict[int, Job] = {}  # By the identity of a list of cases, which most programs share.
        distinct: dict[Hashable, Attempt] = {}
        attempts = []
        for program, cases in work:
            key = self.twin_key(program, setup, exact=wanted != RESULTS), id(cases)
            if key not in distinct:
                job = jobs[id(cases)] = jobs.get(id(cases)) or self._job(cases, setup, wanted)
                own, preloads = self._server_for(setup, setup.libraries, program.files)
                needed = _OWN_MARGIN * self.slowest(program) if patience.stretches else 0
                brief = max(patience.brief or math.inf, needed)
                waits = patience.most_waits or math.inf
                prover = self._prover(program, job, brief) if wanted != BRANCHES else Prover()
                distinct[key] = Attempt(program, job, own, *preloads.of(program.source), brief, waits, prover)
            attempts.append(distinct[key])
        self._recall_or_finish([it for it in distinct.values() if not it.done], setup)
        check_packages(self.run, self._pool, setup, distinct.values())
        for (program, _), attempt in zip(work, attempts, strict=True):
            if attempt.slowest > self.slowest(program):
                self._slowest[program] = attempt.slowest
            if attempt.slow_calls:
                self._slow_calls[program] = self.slow_calls(program) + attempt.slow_calls
        return [program.renumbered(it.row) for (program, _), it in zip(work, attempts, strict=True)]

    def _prover(self, program: Program, job: Job, brief: float) -> Prover:
        setup, patient = job.setup, brief >= min(job.timeouts, default=0)
        possible = "while" in program.source and job.sends_bytecode and not setup.own_source
        if not possible or job.load_timeout <= GLANCE:
            return Prover()
        if patient and not setup.process_per_call and carries_state(program):
            return Prover()  # Cutting a call short would lose what earlier calls left.
        known = self._watched.get(program) is not None
        return Prover(
            Stage.WATCHED if known else Stage.UNTRIED, partial(self._watch, program, setup), patient
        )

    def _watch(self, program: Program, setup: Setup) -> CodeType | None:
        if program not in self._watched:
            from behavsel_cli.source.loops import watched

            roomy = (self.settings.memory or setup.memory) >= _FASTEST_GROWTH * self.timeout(setup)
            self._watched[program] = watched(program.source, _SMALL_ITEMS if roomy else 0)
        return self._watched[program]

    def _job(self, cases: Sequence[Case], setup: Setup, wanted: int) -> Job:
        sends_bytecode = self.settings.python is None and not setup.needs_source
        return Job(
            setup,
            portable((setup.entry, wanted, [setup.message(case.call) for case in cases])),
            [case.timeout or self.timeout(setup) for case in cases],
            [bool(case.examples) for case in cases],
            self.timeout(setup),
            sends_bytecode,
            allows_sharing=sends_bytecode and setup.allows_sharing([case.call for case in cases]),
        )

    def _recall_or_finish(self, attempts: list[Attempt], setup: Setup) -> None:
        if self._memo is None or not attempts:
            self._finish(attempts)
            return
        surroundings = surroundings_key(setup, self.settings)
        keys = [digest((surroundings, attempt.identity())) for attempt in attempts]
        for key, attempt in zip(keys, attempts, strict=True):
            attempt.recalled, attempt.replies = self._memo.recall(key)[::-1], []
        self._finish(attempts)
        for key, attempt in zip(keys, attempts, strict=True):
            self._memo.keep(key, attempt.replies or [])

    def _finish(self, attempts: list[Attempt]) -> None:
        share_children(attempts, self._pool)
        unfinished = [attempt for attempt in attempts if not attempt.done]
        finished = len(attempts) - len(unfinished)

        def finish(slot: int, attempt: Attempt) -> None:
            nonlocal finished
            attempt.skip_if_hopeless()
            while not attempt.done:
                reply = attempt.recalled.pop() if attempt.recalled else None
                attempt.take(
                    reply or self._pool.use(slot, attempt.server_setup, attempt.modules, attempt.send_to)
                )
            finished += 1
            if self._progress:
                self._progress(finished, len(attempts))

        self._pool.share_out(unfinished, finish)


def _server_for(setup: Setup, libraries: frozenset[str], files: Files) -> tuple[Setup, Preloads]:
    """`libraries` is apart because setups that differ only in that are equal."""
    helpers = tuple(sorted((dict(setup.helpers) | dict(files)).items())) if files else setup.helpers
    own = replace(setup, entry=None, helpers=helpers, libraries=libraries)
    return own, Preloads(own)
