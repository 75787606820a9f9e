"""Whole programs that read standard input and print."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Patience

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker
    from behavsel_cli.inputs.making.stdin.learning import Reading

# Another program can show the layout, and a misread count often makes a loop without end.
_WATCHING = Patience(brief=1.0, most_waits=1)


@dataclass(frozen=True)
class StdinHarness(Harness):
    caller = "stdin"
    process_per_call = prints_result = strict_format = True
    most_scouts = 3  # Each of their calls costs a process.

    def message(self, call: Stdin) -> bytes:
        return call.typed.encode(errors="surrogatepass")

    def allows_sharing(self, calls: Sequence[Stdin]) -> bool:
        return self.caller == StdinHarness.caller

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> "Maker":
        from behavsel_cli.inputs.making.stdin.maker import StdinMaker

        watcher = ReadsHarness(None, self.prelude, helpers=self.helpers, data=self.data)
        # The shortest tend to read plainly and to import nothing.
        distinct = {runner.twin_key(it, self): it for it in sorted(witnesses, key=lambda it: len(it.source))}
        readers = [partial(watcher.readings, runner, program) for program in distinct.values()]
        return StdinMaker(given, runner.settings.seed, readers, [*witnesses, *others])


@dataclass(frozen=True)
class ReadsHarness(StdinHarness):
    """In place of what a program prints, gives where it took each line."""

    caller = "reads"

    def readings(self, runner: Runner, program: Program, texts: list[str]) -> "list[Reading | None]":
        from behavsel_cli.inputs.making.stdin.learning import reading_of

        [row] = self.run(runner, [program], [Case(Stdin(text)) for text in texts], patience=_WATCHING)
        return [reading_of(outcome.value) for outcome in row]
