"""Calls of a function, many in one process."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache, partial
from typing import TYPE_CHECKING

from behavsel_cli.child.protocol import BRANCHES
from behavsel_cli.harnesses.base import SCOUTING, Harness, Trace
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import UNKNOWN, Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner, Work
from behavsel_cli.sandbox.setup import FULL, Patience

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker

_TRIAL_PROGRAMS = 20  # Enough to show which types a task takes, where it has no seed.


@dataclass(frozen=True)
class FunctionHarness(Harness):
    caller = "function"

    def message(self, call: Arguments) -> bytes:
        return call.packed[0]

    def allows_sharing(self, calls: Sequence[Arguments]) -> bool:
        return self.caller == FunctionHarness.caller and all(call.is_literal for call in calls)

    def run_each(
        self, runner: Runner, work: Work, details: bool = False, patience: Patience = FULL
    ) -> list[Row]:
        return Harness.run_each(self._ready_for(work), runner, work, details, patience)

    def _ready_for(self, work: Work) -> "FunctionHarness":
        """With the libraries that arguments are built from, so that no call pays for their import."""
        lists = {id(cases): cases for _, cases in work}.values()
        needed = {name for cases in lists for case in cases for name in case.call.packed[1]}
        return replace(self, libraries=self.libraries | needed) if needed else self

    def trace(self, runner: Runner, programs: Sequence[Program], cases: Sequence[Case]) -> list[Trace]:
        work = [(program, cases) for program in programs]
        rows = runner.run(work, self._ready_for(work), BRANCHES, SCOUTING)
        split = cache(_split_branches)
        return [list(map(split, row)) for row in rows]

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> "Maker":
        from behavsel_cli.inputs.making.arguments.maker import ArgumentsMaker
        from behavsel_cli.inputs.making.maker import spread

        trial = partial(self.run, runner, spread(witnesses, _TRIAL_PROGRAMS), patience=SCOUTING)
        programs, entry, seed = [*witnesses, *others], self.entry or "", runner.settings.seed

        def of_literals(seeds: Sequence[Case]) -> "Maker":
            return ArgumentsMaker(seeds, programs, witnesses, entry, seed, trial)

        if given and all(case.call.is_literal for case in given):
            return of_literals(given)
        from behavsel_cli.inputs.making.objects.maker import maker_of_objects

        return maker_of_objects(given, witnesses, entry, seed, trial, of_literals)


def _split_branches(traced: Outcome) -> tuple[Outcome, frozenset[str]]:
    match traced.value:
        case [value, str(branches)]:
            return Outcome(Kind.VALUE, value), frozenset(branches.split(","))
    too_heavy = traced.failure and traced.failure.names[0] == "TooHeavy"
    return UNKNOWN if too_heavy else traced, frozenset()
