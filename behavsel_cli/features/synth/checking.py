"""Runs filled programs for real, and compares them with the oracle."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from behavsel_cli.features.synth.oracle import Oracle
from behavsel_cli.features.synth.records import Answered, Fill, Miss, Sketch
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Same
from behavsel_cli.sandbox.setup import UNTIL_A_TIMEOUT, Patience

Run = Callable[[Sequence[Program], Sequence[Case], str, bool, Patience], list[Row]]

_GLANCE = Patience(brief=0.03, most_waits=6)


class Comparison(NamedTuple):
    misses: list[Miss]
    undecided: Answered | None  # The first on which the program was cut short.


class Checker:
    def __init__(
        self, sketch: Sketch, entry: str, cases: list[Answered], keeps_state: bool, run: Run, oracle: Oracle
    ) -> None:
        self.cases = cases
        self._sketch, self._entry, self._keeps_state = sketch, entry, keeps_state
        self._run, self._oracle = run, oracle

    def replayed(self, examples: list[Answered]) -> list[Answered]:
        """What to run to judge a fill on the examples. With state, that is every call that comes before."""
        if not self._keeps_state or not examples:
            return examples
        return self.cases[: max(map(self.cases.index, examples)) + 1]

    def compare(self, fills: Sequence[Fill], cases: list[Answered]) -> list[Comparison]:
        """A call is cut short only after another has had its full time and missed."""
        rows = self._rows(fills, cases, UNTIL_A_TIMEOUT)
        return [self._compared(cases, row, (Kind.UNKNOWN,)) for row in rows]

    def glance(self, fills: Sequence[Fill]) -> list[Comparison]:
        """On all the cases, under a brief limit, so that a hang costs little."""
        rows = self._rows(fills, self.cases, _GLANCE)
        return [self._compared(self.cases, row, (Kind.UNKNOWN, Kind.TIMEOUT)) for row in rows]

    def _rows(self, fills: Sequence[Fill], cases: list[Answered], patience: Patience) -> list[Row]:
        programs = [Program(self._sketch.filled(fill)) for fill in fills]
        details = len(fills) == 1 or self._oracle.sameness.same is not Same.LOOSE  # Effects count then.
        return self._run(programs, [case.input for case in cases], self._entry, details, patience)

    def _compared(self, cases: list[Answered], row: Row, unsure: tuple[Kind, ...]) -> Comparison:
        misses, undecided = [], None
        for case, outcome in zip(cases, row, strict=True):
            if outcome.kind in unsure:
                undecided = undecided or case
                if self._keeps_state:
                    break  # The state was lost with the process.
            elif miss := self._oracle.judge(case, outcome):
                misses.append(miss)
        return Comparison(misses, undecided)
