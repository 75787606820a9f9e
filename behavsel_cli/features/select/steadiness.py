"""Finds the programs that disagree with themselves: under other seeds, or called in another order."""

from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from functools import cache

from behavsel_cli.behaviour.closeness import with_scale
from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.features.select.evidence import Evidence
from behavsel_cli.model.clusters import Flaws
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.sameness import Same
from behavsel_cli.model.values import Unreadable
from behavsel_cli.sandbox.pool import Pool
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import UNTIL_A_TIMEOUT
from behavsel_cli.source.state import carries_state
from behavsel_cli.tasks.task import Task


class Steadiness:
    def __init__(self, task: Task, evidence: Evidence, runner: Runner, repeats: int) -> None:
        self._task, self._evidence, self._runner, self._repeats = task, evidence, runner, repeats
        self._carries_state = cache(carries_state)
        self._checked: dict[int, int] = {}  # By row: how many of its calls were known then.

    def updated(self, flaws: Flaws) -> Flaws:
        """Checks the rows that have grown since the last time."""
        evidence, harness = self._evidence, self._task.harness
        results = evidence.results
        running = {results.places[index] for cluster in evidence.hopefuls() for index in cluster.members}
        stateful = [
            place
            for place in (() if harness.process_per_call else sorted(running))
            if self._carries_state(evidence.programs[results.twins[place][0]])
        ]
        places = range(len(results.rows)) if self._repeats else stateful
        known = {
            place: [at for at, it in enumerate(results.rows[place]) if _is_known(it)] for place in places
        }
        grown = {place: it for place, it in known.items() if self._checked.get(place, 0) != len(it)}
        self._checked |= {place: len(positions) for place, positions in grown.items()}
        backwards = {place: grown[place][::-1] for place in stateful if len(grown.get(place, ())) > 1}
        order_dependent, unstable = self._changing(backwards, self._runner), set[int]()
        for again in range(1, self._repeats + 1 if grown else 0):
            settings = replace(self._runner.settings, seed=self._runner.settings.seed + again)
            with closing(Pool(settings)) as pool:
                unstable |= self._changing(grown, Runner(pool))
        return replace(
            flaws, unstable=flaws.unstable | unstable, order_dependent=flaws.order_dependent | order_dependent
        )

    def _changing(self, calls: dict[int, list[int]], runner: Runner) -> set[int]:
        """The candidates that give something else when these calls are made again."""
        results = self._evidence.results
        sameness = with_scale(self._task.sameness, results.rows)
        lists = {it: [results.cases[at] for at in it] for it in set(map(tuple, calls.values()))}
        work = [(self._evidence.programs[results.twins[at][0]], lists[tuple(it)]) for at, it in calls.items()]
        rows = self._task.harness.run_each(runner, work, sameness.same is not Same.LOOSE, UNTIL_A_TIMEOUT)
        changing: set[int] = set()
        for (place, positions), (_, cases), row in zip(calls.items(), work, rows, strict=True):
            first: Sequence[Outcome] = as_compared([results.rows[place][at] for at in positions], cases)
            if any(
                _is_known(after) and not same_outcomes(before, after, case.sameness or sameness, case.call)
                for before, after, case in zip(first, as_compared(row, cases), cases, strict=True)
            ):
                changing.update(results.twins[place])
        return changing


def _is_known(outcome: Outcome) -> bool:
    return outcome.kind not in (Kind.UNKNOWN, Kind.TIMEOUT) and type(outcome.value) is not Unreadable
