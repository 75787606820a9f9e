"""Runs programs on inputs: the one way in for every command."""

import json
from collections.abc import Callable, Hashable, Sequence
from dataclasses import replace
from functools import cache
from typing import Self
from weakref import WeakKeyDictionary

from behavsel_cli.child.protocol import BRANCHES, DETAILS, RESULTS
from behavsel_cli.errors import UsageError
from behavsel_cli.model.inputs import Input, Sameness
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import CallKind, Harness, Isolation, Program, RunSettings
from behavsel_cli.run import preload
from behavsel_cli.run.attempt import Attempt, Job, split_branches
from behavsel_cli.run.connection import portable
from behavsel_cli.run.fingerprint import fingerprint
from behavsel_cli.run.memo import Memo, run_key
from behavsel_cli.run.pace import Limits, Pace
from behavsel_cli.run.pool import Pool

Progress = Callable[[int, int], None]  # Programs finished, and their total.


class Runner:
    """A context manager. One thread uses it at a time; it spreads each run over the cores itself."""

    def __init__(
        self, settings: RunSettings, progress: Progress | None = None, memo: Memo | None = None
    ) -> None:
        self.settings = settings
        self._memo = memo
        self._progress = progress
        self._pool = Pool(settings)
        self._paces: WeakKeyDictionary[Program, Pace] = WeakKeyDictionary()

    def __enter__(self) -> Self:
        try:
            self._pool.start_early()
        except BaseException:
            self._pool.close()
            raise
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    @property
    def jobs(self) -> int:
        return self._pool.size

    @property
    def isolation(self) -> Isolation:
        """The boundary in use. Raises NoIsolationError if there is none."""
        if self._pool.proven is None:
            self._pool.use(0, Harness(), frozenset(), lambda _: None)
        assert self._pool.proven
        return self._pool.proven

    def probes(self, harness: Harness, sameness: Sameness) -> list[Input]:
        """Loads the driver, and returns an input for each of its probes."""
        modules = _Imports(harness).of("")[0]
        probes = json.loads(self._pool.use(0, harness, modules, lambda server: server.description))
        if not probes:
            raise UsageError("The driver has no function whose name starts with probe_.")
        return [
            Input(
                probe=name,
                timeout=timeout,
                sameness=Sameness(
                    sameness.rtol if rtol is None else rtol,
                    sameness.atol if atol is None else atol,
                    sameness.unordered,
                ),
            )
            for name, timeout, rtol, atol in probes
        ]

    def with_full_time(self, item: Input, harness: Harness) -> Input:
        return replace(item, timeout=item.timeout or self.settings.timeout_for(harness.kind))

    def distinct(self, programs: Sequence[Program]) -> list[Program]:
        """One of each set of programs that would run as one."""
        return list({fingerprint(program, exact=False): program for program in programs}.values())

    def run(
        self,
        programs: Sequence[Program],
        inputs: Sequence[Input],
        harness: Harness,
        details: bool = False,
        persist: bool = False,
    ) -> list[Row]:
        """A row for each program; programs that ran as one share it.

        With `details`, errors carry their message and frames, and values the text that was printed.
        With `persist`, every generated input is tried, however many were cut short before it.
        """
        return self._run(programs, inputs, harness, DETAILS if details else RESULTS, persist)

    def trace(
        self, programs: Sequence[Program], inputs: Sequence[Input], harness: Harness
    ) -> list[list[tuple[Outcome, frozenset[str]]]]:
        """Each outcome with the branches that a function took. A call that runs many lines is cut short."""
        if harness.kind is not CallKind.FUNCTION:
            return [
                [(outcome, frozenset()) for outcome in row] for row in self.run(programs, inputs, harness)
            ]
        untangled = cache(split_branches)
        return [list(map(untangled, row)) for row in self._run(programs, inputs, harness, BRANCHES, False)]

    def _run(
        self,
        programs: Sequence[Program],
        inputs: Sequence[Input],
        harness: Harness,
        wanted: int,
        persist: bool,
    ) -> list[Row]:
        if not inputs:
            return [[] for _ in programs]
        calls = portable((harness.entry, wanted, [_call(item, harness.kind) for item in inputs]))
        limits = Limits(inputs, self.settings, harness.kind, persist)
        as_text = harness.kind is CallKind.SCRIPT  # Bytecode can lose a script's last expression.
        job = Job(harness.kind, calls, len(inputs), limits, self.settings.python is None and not as_text)
        imports = _Imports(harness)
        distinct: dict[Hashable, Attempt] = {}
        attempts: dict[Program, Attempt] = {}
        for program in dict.fromkeys(programs):
            key = (
                (program.source, program.unreadable)
                if as_text
                else fingerprint(program, exact=wanted == DETAILS)
            )
            if key not in distinct:
                distinct[key] = Attempt(
                    program, job, self._paces.get(program, Pace()), *imports.of(program.source)
                )
            attempts[program] = distinct[key]
            self._paces[program] = distinct[key].pace
        if self._memo is None:
            self._finish(list(distinct.values()), harness, limits)
        else:
            key = run_key(programs, inputs, calls, harness, self.settings)
            self._recall_or_finish(self._memo, key, list(distinct.values()), harness, limits)
        return [attempts[program].row for program in programs]

    def _recall_or_finish(
        self, memo: Memo, key: str, attempts: list[Attempt], harness: Harness, limits: Limits
    ) -> None:
        recalled = memo.recall(key) or []
        for position, attempt in enumerate(attempts):
            attempt.recalled = recalled[position][::-1] if position < len(recalled) else []
            attempt.replies = []
        self._finish(attempts, harness, limits)
        memo.keep(key, [attempt.replies or [] for attempt in attempts])

    def _finish(self, attempts: list[Attempt], harness: Harness, limits: Limits) -> None:
        finished = 0

        def advance(slot: int, attempt: Attempt) -> None:
            """Goes on to the end, or to the first timeout: later limits wait for all the peers' times."""
            nonlocal finished
            attempt.skip_if_hopeless()
            had_timed_out = attempt.pace.timed_out
            while not attempt.done and attempt.pace.timed_out == had_timed_out:
                reply = attempt.recalled.pop() if attempt.recalled else None
                attempt.take(reply or self._pool.use(slot, harness, attempt.modules, attempt.send_to))
            finished += attempt.done
            if self._progress:
                self._progress(finished, len(attempts))

        self._pool.share_out(attempts, advance)
        unfinished = [attempt for attempt in attempts if not attempt.done]
        if unfinished:
            limits.peer_seconds = _usual_seconds(attempts)
            self._pool.share_out(unfinished, advance)


def _usual_seconds(attempts: list[Attempt]) -> dict[int, float]:
    """For each input on which any program was slow, the median time of those that returned."""
    from statistics import median_low

    return {
        position: median_low(
            attempt.seconds.get(position, 0.0)
            for attempt in attempts
            if position < len(attempt.row) and attempt.row[position].kind is Kind.VALUE
        )
        for position in {position for attempt in attempts for position in attempt.seconds}
    }


def _call(item: Input, kind: CallKind) -> bytes:
    if kind in (CallKind.STDIN, CallKind.SCRIPT):
        return (item.stdin or "").encode(errors="surrogatepass")
    return portable(((item.probe,), {}) if kind is CallKind.PROBE else (item.args, item.kwargs))


class _Imports:
    def __init__(self, harness: Harness) -> None:
        helper_sources = [content.decode(errors="replace") for _, content in harness.helpers]
        self._shared = preload.wanted_modules("\n".join([harness.prelude, harness.driver, *helper_sources]))
        self._helpers = frozenset(name.partition("/")[0].removesuffix(".py") for name, _ in harness.helpers)
        self._known: dict[frozenset[str], tuple[frozenset[str], bool]] = {}

    def of(self, source: str) -> tuple[frozenset[str], bool]:
        """What the server should import for this source, and whether the child may still import slowly."""
        names = preload.wanted_modules(source)
        if names not in self._known:
            modules = preload.preloadable(names | self._shared, self._helpers)
            slow = preload.may_load_slowly(names | self._shared, modules | self._helpers)
            if slow:
                modules |= {"random"}  # To be seeded, since a package may draw from it.
            self._known[names] = modules, slow
        modules, slow = self._known[names]
        if names and preload.forgets_an_import(source, names | self._shared):
            modules = preload.Exactly(modules)
        return modules, slow
