"""Runs a task's candidates on more and more cases, and keeps what they did."""

from collections.abc import Sequence

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.behaviour.results import Results
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import FULL, Patience
from behavsel_cli.tasks.task import Task

_FIRST_PASS = Patience(brief=0.03, most_waits=6)


class Evidence:
    def __init__(self, task: Task, sameness: Sameness, runner: Runner, details: bool) -> None:
        self._harness, self._sameness, self._runner, self._details = task.harness, sameness, runner, details
        self.programs = {candidate.index: candidate.program for candidate in task.candidates}
        keys = ((index, runner.twin_key(it, task.harness, details)) for index, it in self.programs.items())
        self.results = Results(sorted(group_equal(keys)))
        self._distinct = [self.programs[members[0]] for members in self.results.twins]

    def add(self, cases: Sequence[Case]) -> None:
        patience = FULL if self._runner.settings.full_timeouts or self._harness.own_source else _FIRST_PASS
        rows = self._harness.run(self._runner, self._distinct, cases, self._details, patience)
        self.results.add(cases, rows)

    def settle(self) -> None:
        """Gives the full time to the programs that are still in the running, until one call uses it up."""
        results = self.results
        places = {results.places[index] for it in self.clusters() if not it.missed for index in it.members}
        gaps = {
            place: [at for at, outcome in enumerate(results.rows[place]) if outcome.kind is Kind.UNKNOWN]
            for place in sorted(places)
        }
        work = [(self._distinct[place], [results.cases[at] for at in gap]) for place, gap in gaps.items()]
        rows = self._harness.run_each(self._runner, work, self._details, Patience(most_waits=1))
        for (place, gap), row in zip(gaps.items(), rows, strict=True):
            for position, outcome in zip(gap, row, strict=True):
                results.rows[place][position] = outcome

    def clusters(self) -> list[Cluster]:
        return find_clusters(self.results, self._sameness)
