"""Runs a task's candidates, and keeps what they did. A call gets a glance, and its full time if asked."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace

from behavsel_cli.behaviour.bounds import Gaps
from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.ranking import contenders
from behavsel_cli.behaviour.results import Results
from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.features.select.waiting import Field, Waiting
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Same
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import FULL, GLANCE, NOT_RUN, UNTIL_A_TIMEOUT, Patience
from behavsel_cli.tasks.task import Task

# One slow call may be chance. Two make a slow program.
_FIRST_GLANCE = Patience(GLANCE, most_waits=2, stretches=False)


class Evidence:
    def __init__(self, task: Task, runner: Runner, details: bool) -> None:
        self._task, self._runner = task, runner
        self._details = details or task.sameness.same is not Same.LOOSE
        self.programs = {candidate.index: candidate.program for candidate in task.candidates}
        keys = ((index, runner.twin_key(it, task.harness)) for index, it in self.programs.items())
        self.results = Results(sorted(group_equal(keys)))
        self.strained: frozenset[int] = frozenset()  # By inputs that have been dropped since.
        self._clusters: list[Cluster] | None = None
        self._waiting = Waiting(self.results, runner.timeout(task.harness))

    @property
    def clusters(self) -> list[Cluster]:
        self._clusters = self._clusters or find_clusters(self.results, self._task.sameness)
        return self._clusters

    def changed(self) -> None:
        """To be called after a change to `results` from outside."""
        self._clusters = None

    def hopefuls(self) -> list[Cluster]:
        """The contenders, and those that may prove to be."""
        fewest = min((len(it.missed) for it in contenders(self.clusters)), default=math.inf)
        return [it for it in self.clusters if it.loads and len(it.missed) <= fewest]

    def add(
        self, cases: Sequence[Case], seen: Mapping[Program, Mapping[Case, Outcome]] | None = None
    ) -> None:
        """Gives the calls a glance, for the programs that have passed the examples so far."""
        results, start = self.results, len(self.results.cases)
        if not cases:
            return
        places = set(range(len(results.rows)))
        if start:
            passing = (
                it for it in self.hopefuls() if not any(results.cases[at].examples for at in it.unknown)
            )
            places = {results.places[index] for cluster in passing for index in cluster.members}
        unloaded = [row[0] if row and row[0].kind is Kind.LOAD else NOT_RUN for row in results.rows]
        results.add(cases, [[outcome] * len(cases) for outcome in unloaded])
        # The user's own code decides how long its cases take, and they are all examples.
        patience = FULL if self._task.harness.own_source else _FIRST_GLANCE
        new = range(start, len(results.cases))
        gaps: dict[int, Sequence[int]] = dict.fromkeys(sorted(places), new)
        for index, program in self.programs.items():
            if known := (seen or {}).get(program):
                row = results.row_of(index)
                row[start:] = [known.get(case, NOT_RUN) for case in cases]
                gaps[results.places[index]] = [at for at in new if row[at] is NOT_RUN]
        self._fill(gaps, patience)

    def gaps(self, most_timeouts: float | None = None) -> dict[Cluster, list[int]]:
        """Each cluster's unknown calls, of those that it may still be waited for on."""
        unfinished = [cluster for cluster in self.clusters if cluster.unknown]
        field = self._field()
        return {it: gap for it in unfinished if (gap := self._waiting.gap(it, field, most_timeouts))}

    def advance(self, gaps: Gaps, most_timeouts: float | None = None) -> None:
        """One step towards closing the gaps: some calls are run, or inputs that cost too much are dropped."""
        field, results, runner = self._field(), self.results, self._runner
        if heavy := self._waiting.too_heavy(gaps, field):
            known = [cluster for cluster in self.hopefuls() if not cluster.unknown]
            if spare := heavy.difference(separating_inputs(known, results.cases)):
                results.drop(spare)
                self.changed()
                return
        for patience, positions in self._waiting.next_runs(gaps, field, most_timeouts).items():
            programs = {place: self.programs[results.twins[place][0]] for place in positions}
            before = {place: runner.slow_calls(program) for place, program in programs.items()}
            self._fill(positions, patience)
            for place, program in programs.items():
                slow_calls = runner.slow_calls(program) - before[place]
                self._waiting.note(patience, place, positions[place], slow_calls)

    def _field(self) -> Field:
        running = self.hopefuls() or self.clusters
        unfinished = sum(cluster.size for cluster in running if cluster.unknown)
        return Field(len(self.programs), sum(cluster.size for cluster in running), unfinished)

    def fill_all(self) -> None:
        gaps = {
            place: [at for at, outcome in enumerate(row) if outcome.kind is Kind.UNKNOWN]
            for place, row in enumerate(self.results.rows)
        }
        self._fill(gaps, FULL)

    def _fill(self, gaps: Mapping[int, Sequence[int]], patience: Patience) -> None:
        results, gaps = self.results, {place: gap for place, gap in gaps.items() if gap}
        lists = {gap: [results.cases[at] for at in gap] for gap in set(map(tuple, gaps.values()))}
        work = [(self.programs[results.twins[place][0]], lists[tuple(gap)]) for place, gap in gaps.items()]
        rows = self._task.harness.run_each(self._runner, work, self._details, patience)
        for (place, gap), new in zip(gaps.items(), rows, strict=True):
            row = results.rows[place]
            for position, outcome in zip(gap, new, strict=True):
                if outcome is not NOT_RUN:
                    row[position] = outcome
            if new[0].kind is Kind.LOAD:
                row[:] = [new[0] if outcome.kind is Kind.UNKNOWN else outcome for outcome in row]
        self.changed()

    def tell_twins_apart(self) -> None:
        """Twins share a row, but their errors may have other lines and messages."""
        results, harness = self.results, self._task.harness
        work = []
        for (first, *others), row in zip(results.twins, results.rows, strict=True):
            failed = [at for at, it in enumerate(row) if it.kind in (Kind.ERROR, Kind.LOAD)] if others else []
            key = self._runner.twin_key(self.programs[first], harness, exact=True) if failed else None
            cases = [results.cases[at] for at in failed]
            work += [
                (index, failed, cases)
                for index in others
                if failed and self._runner.twin_key(self.programs[index], harness, exact=True) != key
            ]
        calls = [(self.programs[index], cases) for index, _, cases in work]
        rows = harness.run_each(self._runner, calls, True, UNTIL_A_TIMEOUT)
        for (index, failed, _), new in zip(work, rows, strict=True):
            row = results.own_rows[index] = list(results.row_of(index))
            for position, outcome in zip(failed, new, strict=True):
                if outcome.text() == row[position].text():
                    row[position] = replace(row[position], failure=outcome.failure)
