"""Runs a task's candidates, and keeps what they did. A call gets a glance, and its full time if asked."""

import math
from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.ranking import contenders
from behavsel_cli.behaviour.results import Results
from behavsel_cli.inputs.making.order import bulk
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Same
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import ENDLESS, FULL, GLANCE, NOT_RUN, Patience
from behavsel_cli.tasks.task import Task

_FIRST_GLANCE = Patience(GLANCE, most_waits=2)  # One slow call may be chance. Two make a slow program.
_SECOND_GLANCE = Patience(GLANCE, most_waits=8)
# One that has timed out gets one more run at its own pace. After that, most of its calls will hang too.
_AT_ITS_PACE = Patience(0.01, most_waits=2)
_LAST_GLANCE = Patience(0.01, most_waits=16, stretches=False)
_UNTIL_A_TIMEOUT = Patience(most_waits=1)
_FIRST_HELPING, _GROWTH = 4, 4  # Calls waited for at a time: the first few often show all that is needed.
_SHARE_PER_TIMEOUT = 0.05  # A program may time out once for each such share of the candidates that it is.


class Evidence:
    def __init__(self, task: Task, runner: Runner, details: bool) -> None:
        self._task, self._runner = task, runner
        self._details = details or task.sameness.same is not Same.LOOSE
        self.programs = {candidate.index: candidate.program for candidate in task.candidates}
        keys = ((index, runner.twin_key(it, task.harness)) for index, it in self.programs.items())
        self.results = Results(sorted(group_equal(keys)))
        self._clusters: list[Cluster] | None = None
        self._waits: Counter[int] = Counter()  # By row: how often it was given the full time.
        self._glanced: set[int] = set()  # The rows that have had a second glance.
        self._paced: set[int] = set()  # Those that have had their run after timing out.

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
        """Each cluster's unknown calls. Once it has timed out so often, only those that had no glance."""
        gaps, cases = {}, self.results.cases
        for cluster in (it for it in self.clusters if it.unknown):
            allowed = most_timeouts or cluster.size / len(self.programs) / _SHARE_PER_TIMEOUT
            given_up = _timeouts(cluster.outcomes) >= allowed
            gap = [
                at
                for at in cluster.unknown
                if not given_up
                or cluster.outcomes[at] is NOT_RUN
                or (cases[at].examples and not cluster.missed)
            ]
            if gap:
                gaps[cluster] = gap
        return gaps

    def advance(self, gaps: Mapping[Cluster, Sequence[int]], most_timeouts: float | None = None) -> None:
        """One step towards filling the gaps: a second glance, or a few calls with their full time."""
        cases, results = self.results.cases, self.results
        waited_for = self.gaps(most_timeouts)
        work: defaultdict[Patience, dict[int, Sequence[int]]] = defaultdict(dict)
        for cluster, gap in gaps.items():
            # The simplest first: a program that hangs on those will hardly finish the others.
            gap = sorted(gap, key=lambda at: (not cases[at].examples, *bulk(cases[at])))
            gap = [at for at in gap if cases[at].examples] or gap
            given_up = len(waited_for.get(cluster, ())) < len(cluster.unknown)
            for place in {results.places[index] for index in cluster.members}:
                untried = [at for at in gap if results.rows[place][at] is NOT_RUN]
                if untried and given_up:
                    work[_LAST_GLANCE if place in self._paced else _AT_ITS_PACE][place] = untried
                    self._paced.add(place)
                elif untried and (place not in self._glanced or len(untried) == len(gap)):
                    self._glanced.add(place)
                    work[_SECOND_GLANCE][place] = untried
                else:
                    work[_UNTIL_A_TIMEOUT][place] = gap[: _FIRST_HELPING * _GROWTH ** self._waits[place]]
                    self._waits[place] += 1
        for patience, positions in work.items():
            self._fill(positions, patience)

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
        rows = harness.run_each(self._runner, calls, True, _UNTIL_A_TIMEOUT)
        for (index, failed, _), new in zip(work, rows, strict=True):
            row = results.own_rows[index] = list(results.row_of(index))
            for position, outcome in zip(failed, new, strict=True):
                if outcome.text() == row[position].text():
                    row[position] = replace(row[position], failure=outcome.failure)


def _timeouts(row: Row) -> int:
    """Those that were waited for."""
    return sum(outcome.kind is Kind.TIMEOUT and outcome is not ENDLESS for outcome in row)
