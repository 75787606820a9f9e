"""Shows a difference in fresh processes, with as few and as simple calls as it takes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

from behavsel_cli.behaviour.difference import Difference
from behavsel_cli.features.diff.judging import Judge
from behavsel_cli.features.diff.records import Counterexample
from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.inputs.making.shrinking import shrink
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.setup import GLANCE, UNTIL_A_TIMEOUT, Patience
from behavsel_cli.tasks.reference import Reference

_SHRINKING = Patience(brief=GLANCE, most_waits=3)  # A simpler input that is slower is no better.
_MOST_REPLAYS = 40  # Halving finds the one call that matters among thousands in about 25.


@dataclass(frozen=True)
class Replayer:
    reference: Reference
    judge: Judge

    def differences(
        self, program: Program, runs: Sequence[Sequence[Case]], patience: Patience = UNTIL_A_TIMEOUT
    ) -> list[list[Counterexample]]:
        """Each run's calls are made in order, in one fresh process for each of the two programs."""
        reference = self.reference
        work = [(it, cases) for it in (reference.candidate.program, program) for cases in runs]
        rows = reference.harness.run_each(reference.runner, work, True, patience)
        return [
            [
                replace(found, earlier=tuple(cases[:position]))
                for position, found in self.judge.differences(cases, expected, got).items()
            ]
            for cases, expected, got in zip(runs, rows, rows[len(runs) :], strict=False)
        ]

    def first(self, program: Program, cases: Sequence[Case]) -> Counterexample | None:
        return next(iter(self.differences(program, [cases])[0]), None)

    def is_repeatable(self, found: Counterexample) -> bool:
        """Whether the reference agrees with itself. One that reads the clock does not."""
        cases = [*found.earlier, found.input]
        first, second = (self.reference.run(cases)[-1:] for _ in range(2))
        return not self.judge.differences([replace(found.input, examples=())], first, second)

    def with_fewer_calls(self, program: Program, found: Counterexample) -> Counterexample:
        """Drops ever smaller stretches of the earlier calls."""
        length, start = len(found.earlier), 0
        for _ in range(_MOST_REPLAYS):
            if start >= len(found.earlier):
                length, start = length // 2, 0
            if not length or not found.earlier:
                break
            kept = found.earlier[:start] + found.earlier[start + length :]
            if shorter := self.first(program, [*kept, found.input]):
                found = shorter
            else:
                start += length
        return found

    def shrunk(self, program: Program, found: Counterexample, maker: Maker) -> Counterexample:
        if found.earlier or found.missed or found.kind is Difference.TIME or found.got.kind is Kind.LOAD:
            return found

        def still_differ(options: list[Case]) -> list[bool]:
            expected = self.reference.run(options, _SHRINKING)
            [got] = self.reference.harness.run(self.reference.runner, [program], options, True, _SHRINKING)
            differing = self.judge.differences(options, expected, got)
            return [position in differing for position in range(len(options))]

        simplest = shrink(found.input, maker, still_differ)
        return found if simplest is found.input else self.first(program, [simplest]) or found
