"""Runs filled programs for real, and compares them with the oracle."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.synthesis import Case, Fill, Miss, Sketch

Run = Callable[[Sequence[Program], Sequence[Input], str, bool], list[Row]]  # Then the entry, and `details`.
Judge = Callable[[Case, Outcome], Miss | None]

_GLANCE = 0.03


class Comparison(NamedTuple):
    misses: list[Miss]
    undecided: Case | None  # The first on which the program was cut short.


class Checker:
    def __init__(
        self, sketch: Sketch, entry: str, cases: list[Case], keeps_state: bool, run: Run, judge: Judge
    ) -> None:
        self.cases = cases
        self._sketch, self._entry, self._keeps_state = sketch, entry, keeps_state
        self._run, self._judge = run, judge

    def replayed(self, examples: list[Case]) -> list[Case]:
        """What to run to judge a fill on the examples. With state, that is every call that comes before."""
        if not self._keeps_state or not examples:
            return examples
        return self.cases[: max(map(self.cases.index, examples)) + 1]

    def compare(self, fills: Sequence[Fill], cases: list[Case]) -> list[Comparison]:
        """A call is cut short only after another has had its full time and missed."""
        rows = self._rows(fills, [case.input for case in cases])
        return [self._compared(cases, row, (Kind.UNKNOWN,)) for row in rows]

    def glance(self, fills: Sequence[Fill]) -> list[Comparison]:
        """On all the cases, under the short limits of generated inputs, so that a hang costs little."""
        first, *rest = (case.input for case in self.cases)
        # A generated first input would get a long trial, in a process of its own.
        inputs = [replace(first, timeout=_GLANCE), *(replace(item, generated=True) for item in rest)]
        return [
            self._compared(self.cases, row, (Kind.UNKNOWN, Kind.TIMEOUT)) for row in self._rows(fills, inputs)
        ]

    def _rows(self, fills: Sequence[Fill], inputs: list[Input]) -> list[Row]:
        programs = [Program(self._sketch.filled(fill)) for fill in fills]
        return self._run(programs, inputs, self._entry, len(fills) == 1)

    def _compared(self, cases: list[Case], row: Row, unsure: tuple[Kind, ...]) -> Comparison:
        misses, undecided = [], None
        for case, outcome in zip(cases, row, strict=True):
            if outcome.kind in unsure:
                undecided = undecided or case
                if self._keeps_state:
                    break  # The state was lost with the process.
            elif miss := self._judge(case, outcome):
                misses.append(miss)
        return Comparison(misses, undecided)
