"""Which branches each case takes, so that the search can build on those that go somewhere new."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from difflib import SequenceMatcher
from functools import cache
from itertools import islice
from typing import NamedTuple

from behavsel_cli.harnesses.base import Harness, Trace
from behavsel_cli.inputs.making.maker import FOREIGN
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.comparisons import marker_lines, with_marked_comparisons

_HEAVY = (Kind.UNKNOWN, Kind.TIMEOUT, Kind.MEMORY)
_MOST_CANDIDATES = 2  # Traced beside the reference. Tracing is ten times as slow as running.
_RAREST_BRANCHES = 20  # More parents than this would each get too few children in a round.
_EDITED_SHARE = 0.05  # Of its lines. With more, the candidate is a program of its own.
_VAST = 100_000  # Characters or items.
_LONGEST_RESULT = 200  # Characters, which is enough to see a result take a step.


class Route(NamedTuple):
    """How a case went."""

    branches: tuple[frozenset[str], ...]  # The reference's, then each traced candidate's.
    result: str  # The reference's.
    refused: bool  # By the reference's own `raise`, of a class that it raises for no case within the task.
    heavy: bool  # For the reference.
    heavy_for_any: bool


class Coverage:
    def __init__(self, reference: Program, harness: Harness, runner: Runner) -> None:
        self._harness, self._runner = harness, runner
        self._marked = cache(with_marked_comparisons)
        self._changed_lines = cache(lambda program: _lines_unlike(program, self._reference))
        self._edited_lines = cache(lambda program: _lines_unlike(self._reference, program, margin=1))
        self._reference = self._marked(reference)
        self._paths: set[Hashable] = set()
        self._reaching: defaultdict[tuple[Program, str], list[Case]] = defaultdict(list)
        self._native = marker_lines(self._reference)  # And its lines that cases within the task run.
        self._native_errors: set[str | None] = {None}
        self._near_change: list[Case] = []
        self._traced: set[Program] = set()
        self._too_heavy: set[Program] = set()  # Candidates that would only keep the search from going on.

    def follow(self, cases: Sequence[Case], candidates: Sequence[Program]) -> list[Route]:
        most = 0 if self._harness.process_per_call else _MOST_CANDIDATES
        traceable = (it for it in map(self._marked, candidates) if it not in self._too_heavy)
        programs = [self._reference, *islice(traceable, most)]
        traces = self._traces(programs, cases)
        for program, trace in zip(programs, traces, strict=True):
            self._record(program, cases, trace)
            if trace and program not in self._traced and all(it.kind in _HEAVY for it, _ in trace):
                self._too_heavy.add(program)
            self._traced.add(program)
        return [
            Route(
                tuple(branches for _, branches in calls),
                calls[0][0].text(_LONGEST_RESULT),
                _own_error(calls[0][0]) not in self._native_errors,
                _is_heavy(calls[0][0]),
                any(_is_heavy(outcome) for outcome, _ in calls),
            )
            for calls in zip(*traces, strict=True)
        ]

    def _traces(self, programs: list[Program], cases: Sequence[Case]) -> list[Trace]:
        """An edited copy takes the reference's way until it comes to an edit, so it is traced only then."""

        def traced(some: list[Program], on: Sequence[Case]) -> list[Trace]:
            rows = self._harness.trace(self._runner, some, on) if on else [[] for _ in some]
            return [list(map(_with_failure, row)) for row in rows]

        edits = [self._edited_lines(it) for it in programs[1:]]
        edited = set[int]().union(*edits)
        if not edits or len(edited) > _EDITED_SHARE * self._reference.source.count("\n"):
            return traced(programs, cases)
        [first] = traced(programs[:1], cases)
        pairs = list(zip(cases, first, strict=True))
        near = [case for case, (it, branches) in pairs if it.failure or edited & _lines(branches)]
        known = [dict(zip(near, trace, strict=True)) for trace in traced(programs[1:], near)]
        return [first, *([own.get(case, (it, frozenset())) for case, (it, _) in pairs] for own in known)]

    def is_provided_for(self, case: Case, route: Route) -> bool:
        """A foreign input belongs to the task after all if the reference has a line just for its like."""
        return case.strangeness < FOREIGN or route.refused or not _lines(route.branches[0]) <= self._native

    def parents(self) -> list[Case]:
        """Cases that take rare branches, and those that run lines which differ from the reference's."""
        rarest = sorted(self._reaching.values(), key=len)[:_RAREST_BRANCHES]
        plainest = [min(cases, key=lambda case: case.strangeness) for cases in rarest]
        return list(dict.fromkeys([*self._near_change[-_RAREST_BRANCHES:], *plainest]))

    def _record(self, program: Program, cases: Sequence[Case], trace: Trace) -> None:
        changed = self._changed_lines(program)
        for case, (outcome, branches) in zip(cases, trace, strict=True):
            native = case.strangeness < FOREIGN
            if (program, branches, native) in self._paths or (
                outcome.failure and not outcome.failure.deliberate
            ):
                continue
            self._paths.add((program, branches, native))
            if program is self._reference and native:
                self._native |= _lines(branches)
                self._native_errors.add(_own_error(outcome))
            for branch in sorted(branches):
                self._reaching[program, branch].append(case)
            if native and not changed.isdisjoint(_lines(branches)):
                self._near_change.append(case)


def _lines_unlike(program: Program, other: Program, margin: int = 0) -> set[int]:
    matcher = SequenceMatcher(None, other.source.splitlines(), program.source.splitlines())
    stretches = (stretch[-2:] for stretch in matcher.get_opcodes() if stretch[0] != "equal")
    return {line + 1 for start, stop in stretches for line in range(start - margin, max(stop, start + 1))}


def lines_run(program: Program, cases: Sequence[Case], harness: Harness, runner: Runner) -> set[int]:
    """The program's lines that the calls run, apart from loading it. Very heavy calls are left out."""
    [trace] = harness.trace(runner, [program], cases)
    # A call that raises reports no branches, but its traceback has the lines that it ended on.
    raising = [case for case, (outcome, _) in zip(cases, trace, strict=True) if outcome.kind is Kind.ERROR]
    [row] = harness.run(runner, [program], raising, details=True)
    ends = {frame.line for outcome in row if outcome.failure for frame in outcome.failure.frames}
    return ends | _lines(frozenset().union(*(branches for _, branches in trace)))


def _is_heavy(outcome: Outcome) -> bool:
    """One line can make a vast result, such as a number padded to a width."""
    return outcome.kind in _HEAVY or (
        type(outcome.value) in (str, bytes, list) and len(outcome.value) > _VAST
    )


def _lines(branches: frozenset[str]) -> set[int]:
    return {int(branch) & 0xFFFF for branch in branches if branch.isdigit()}


def _own_error(outcome: Outcome) -> str | None:
    return outcome.failure.names[0] if outcome.failure and outcome.failure.deliberate else None


def _with_failure(call: tuple[Outcome, frozenset[str]]) -> tuple[Outcome, frozenset[str]]:
    outcome, branches = call
    return (outcome, branches | {outcome.failure.names[0]}) if outcome.failure else call
