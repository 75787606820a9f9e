"""Classes, compared by sequences of calls of their public methods."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import partial

from behavsel_cli.harnesses.base import SCOUTING
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.inputs.making.maker import Maker, spread
from behavsel_cli.inputs.making.sequences import SequenceMaker
from behavsel_cli.model.cases import Case
from behavsel_cli.model.method_calls import MethodCalls
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.constants import constants_in

_TRIAL_PROGRAMS = 5  # Enough for a majority on which calls are valid.
_TRYING = replace(SCOUTING, brief=0.25)  # A sequence makes dozens of calls.
_SEQUENCES = 100


@dataclass(frozen=True)
class SequenceHarness(FunctionHarness):
    caller = "sequence"

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> Maker:
        everyone = list(dict.fromkeys([*witnesses, *others]))
        on_some, on_all = (
            partial(self.run, runner, programs, patience=_TRYING)
            for programs in (spread(witnesses, _TRIAL_PROGRAMS), everyone)
        )
        return SequenceMaker(given, constants_in(everyone), runner.settings.seed, on_some, on_all)

    def first_cases(
        self,
        runner: Runner,
        constructions: Sequence[Case],
        witnesses: Sequence[Program],
        others: Sequence[Program],
    ) -> list[Case]:
        """A class needs no inputs. Any that it is given are its constructor's arguments."""
        given = [replace(case, call=MethodCalls(case.call)) for case in constructions]
        return given + self.maker(runner, given, witnesses, others).make(_SEQUENCES)
