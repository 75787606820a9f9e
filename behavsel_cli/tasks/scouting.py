"""Generates a task's extra inputs, and finds those that are too heavy, with a few programs as scouts."""

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Sequence
from dataclasses import replace
from itertools import chain, zip_longest

from behavsel_cli.behaviour.sameness import Answers
from behavsel_cli.harnesses.base import Trace
from behavsel_cli.inputs.making.exploring import Trial, explore
from behavsel_cli.inputs.making.maker import Maker, spread
from behavsel_cli.inputs.making.order import bulk
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import UNKNOWN, Kind, Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import MOST_SLOW_CALLS, UNTIL_A_TIMEOUT
from behavsel_cli.source.state import carries_state
from behavsel_cli.tasks.task import Task

_FEWEST_SCOUTS, _SCOUTING_CALLS = 3, 1000
_HEAVY = (Kind.UNKNOWN, Kind.TIMEOUT, Kind.MEMORY)
_SPARE_SHARE = 0.25  # Another input is easily made, so one is dropped if this share finds it heavy.
_MOST_SHARE = 0.5
_FEWEST_LIGHT = 10  # A program that finds fewer cases light is slow whatever the case.
_REJECTING_SHARE = 0.6
# Where lines cannot be counted, a call may take this long, or this many times the program's simplest.
_LIGHT_SECONDS, _LIGHT_FACTOR = 0.05, 3
_MOST_CUTS = 3  # After so many heavy cases, the longer ones are taken to be heavy too.


def maker_for(task: Task, witnesses: Sequence[Program], runner: Runner) -> Maker:
    """`witnesses` are the programs that are most likely to be right."""

    def usual(seeds: Sequence[Case]) -> Maker:
        return task.harness.maker(runner, seeds, witnesses, task.programs)

    given = sorted(task.inputs, key=bulk)  # So that the order in which the user wrote them changes nothing.
    return task.own_maker(given, usual) if task.own_maker else usual(given)


class Scouts:
    def __init__(self, groups: Sequence[Sequence[Program]], cases: int, task: Task, runner: Runner) -> None:
        """They come from each of `groups` in turn, and are fewer if there are many `cases` to try."""
        self._harness, self._sameness, self._runner = task.harness, task.sameness, runner
        wanted = max(_FEWEST_SCOUTS, min(self._harness.most_scouts, _SCOUTING_CALLS // cases))
        in_turn = chain.from_iterable(zip_longest(*(spread(group, wanted) for group in groups[: 2 * wanted])))
        distinct = {runner.twin_key(program, self._harness): program for program in in_turn if program}
        copies = Counter(runner.twin_key(program, self._harness) for program in chain(*groups))
        self._copies = {program: copies[key] for key, program in list(distinct.items())[:wanted]}
        self._slow = False  # Whether most of them run many lines on any input.
        self._light: Counter[Program] = Counter()  # How many cases each has answered within the count.
        self._kept_one = False
        # What need not be run again: the values of calls that each had a process to themselves.
        self.seen: dict[Program, dict[Case, Outcome]] = {program: {} for program in self._copies}

    def generate(self, maker: Maker, count: int) -> list[Case]:
        """Up to `count` cases. A spare one that costs a process, or a slow call, is not worth trying."""
        return explore(maker, count, self._trials, lambda: not (self._harness.process_per_call or self._slow))

    def bearable(self, guessed: Sequence[Case]) -> list[Case]:
        """Those that are not too heavy for most. They are the user's, so many lines alone do not count."""
        cases = sorted(guessed, key=bulk)
        heavy = self._heavy(cases, self._trace(cases), _MOST_SHARE, lenient=True)
        return [case for case in guessed if case not in heavy]

    def _trace(self, cases: Sequence[Case]) -> dict[Program, Trace]:
        """A case that is heavy for each of the first few, who find many others light, is not tried again."""
        scouts = list(self._copies)
        traces = self._traces(scouts[:_FEWEST_SCOUTS], cases)
        heavy: set[Case] = set()
        if all(self._light[program] >= _FEWEST_LIGHT for program in traces):
            columns = zip(cases, zip(*traces.values(), strict=True), strict=True)
            heavy = {case for case, calls in columns if all(it.kind in _HEAVY for it, _ in calls)}
        left = [case for case in cases if case not in heavy]
        for program, trace in self._traces(scouts[_FEWEST_SCOUTS:], left).items():
            calls = dict(zip(left, trace, strict=True))
            traces[program] = [calls.get(case, (UNKNOWN, frozenset())) for case in cases]
        return traces

    def _traces(self, programs: list[Program], cases: Sequence[Case]) -> dict[Program, Trace]:
        rows = self._harness.trace(self._runner, programs, cases) if programs and cases else None
        traces = dict(zip(programs, rows or [[] for _ in programs], strict=True))
        for program, trace in traces.items():
            self._note(program, cases, (outcome for outcome, _ in trace))
            self._light[program] += sum(outcome.kind is Kind.VALUE for outcome, _ in trace)
        return traces

    def _note(self, program: Program, cases: Sequence[Case], outcomes: Iterable[Outcome]) -> None:
        if self._harness.prints_result:
            self.seen[program] |= {
                case: it for case, it in zip(cases, outcomes, strict=True) if not it.failure
            }

    def _trials(self, cases: list[Case]) -> list[Trial]:
        ordered, answers = sorted(cases, key=bulk), Answers()
        traces = self._trace(ordered)
        heavy = self._heavy(ordered, traces, _SPARE_SHARE, lenient=False)
        trials = {
            case: _trial(calls, answers, self._sameness, case in heavy)
            for case, calls in zip(ordered, zip(*traces.values(), strict=True), strict=True)
        }
        return [trials[case] for case in cases]

    def _share(self, programs: Iterable[Program], among: Collection[Program]) -> float:
        return sum(map(self._copies.__getitem__, programs)) / sum(map(self._copies.__getitem__, among))

    def _heavy(
        self, cases: list[Case], traces: dict[Program, Trace], most: float, lenient: bool
    ) -> set[Case]:
        """The cases that are too heavy for over `most` of the scouts: by count, or else by the clock."""

        def cases_by_scout(kinds: Collection[Kind]) -> dict[Program, set[Case]]:
            pairs = {program: zip(cases, trace, strict=True) for program, trace in traces.items()}
            return {it: {case for case, (call, _) in pairs[it] if call.kind in kinds} for it in pairs}

        # A scout that raises does not show how heavy the case is for those that don't.
        over, light = cases_by_scout(_HEAVY), cases_by_scout([Kind.VALUE])
        working = [it for it in over if 2 * len(over[it] | light[it]) >= len(cases)] or list(over)
        slow = [it for it in over if 2 * len(over[it]) > len(cases) and self._light[it] < _FEWEST_LIGHT]
        self._slow = self._share(slow, working) >= _MOST_SHARE
        heard = [it for it in over if self._slow or it not in slow]  # A few that always hang say nothing.

        def heavy_for(programs: Collection[Program], share: float) -> set[Case]:
            return {
                case
                for case in set().union(*(over[program] for program in programs))
                if self._share(
                    [it for it in programs if case in over[it]],
                    [it for it in heard if case in over[it] or case in light[it]],
                )
                > share
            }

        heavy = heavy_for(heard, most)
        # What is heavy for a minority may be where those hang, so the simplest such case stays.
        if not self._kept_one and (for_some := heavy - heavy_for(heard, _MOST_SHARE)):
            heavy.remove(min(for_some, key=bulk))
            self._kept_one = True
        excused = [it for it in heard if heavy & over[it] and (lenient or self._slow or self._may_cache(it))]
        doubtful = heavy - heavy_for([program for program in heard if program not in excused], most)
        return (heavy - doubtful) | self._heavy_by_clock(sorted(doubtful, key=bulk), excused)

    def _may_cache(self, program: Program) -> bool:
        return not self._harness.process_per_call and carries_state(program)

    def _heavy_by_clock(self, cases: list[Case], programs: list[Program]) -> set[Case]:
        """By the verdict of most of a few programs. One is asked only where it could tip that."""
        judges = sorted(programs, key=lambda program: -self._copies[program])[:_FEWEST_SCOUTS]
        heavy: Counter[Case] = Counter()
        light: Counter[Case] = Counter()
        for program in judges:
            undecided = [case for case in cases if 2 * max(heavy[case], light[case]) <= len(judges)]
            finished = self._finished_quickly(program, undecided) if undecided else set()
            light.update(finished)
            heavy.update(set(undecided) - finished)
        return {case for case in cases if heavy[case] > light[case]}

    def _finished_quickly(self, program: Program, cases: list[Case]) -> set[Case]:
        limit, warming = _LIGHT_SECONDS, cases[:1] if self._may_cache(program) else []
        if self._slow:
            copy = replace(program)  # So that its slowest call is this one.
            [[outcome]] = self._harness.run(self._runner, [copy], cases[:1])
            if outcome.kind in _HEAVY:
                return set()
            limit = max(limit, _LIGHT_FACTOR * self._runner.slowest(copy))
            if limit > _LIGHT_SECONDS and not warming:
                cases = spread(cases, MOST_SLOW_CALLS)
        limit = min(limit, self._runner.timeout(self._harness))
        finished: set[Case] = set()
        for _ in range(_MOST_CUTS):
            # A cache that is built on first need gets the full time, anew in each process.
            calls = [*warming, *(replace(case, timeout=limit) for case in cases)]
            [row] = self._harness.run(self._runner, [program], calls, patience=UNTIL_A_TIMEOUT)
            row = row[len(warming) :]
            self._note(program, cases, row)
            finished.update(case for case, it in zip(cases, row, strict=True) if it.kind not in _HEAVY)
            cases = [case for case, it in zip(cases, row, strict=True) if it.kind is Kind.UNKNOWN]
            if len(cases) in (0, len(row)):
                break
        return finished


def _trial(
    calls: Sequence[tuple[Outcome, frozenset[str]]], answers: Answers, sameness: Sameness, heavy: bool
) -> Trial:
    outcomes = [outcome for outcome, _ in calls]
    numbers = answers.of_column(outcomes, sameness)
    places: dict[int, int] = {}
    split = tuple(-1 if it.failure else places.setdefault(numbers[it], len(places)) for it in outcomes)
    signs: set[Hashable] = {split, tuple(bool(outcome.value) for outcome in outcomes)}
    signs.update((scout, branch) for scout, (_, branches) in enumerate(calls) for branch in branches)
    finished = [outcome for outcome in outcomes if outcome.kind is not Kind.UNKNOWN]
    rejected = sum(outcome.failure is not None for outcome in finished) > _REJECTING_SHARE * len(finished)
    return Trial(frozenset(signs), rejected, heavy)
