"""Whole programs that read standard input and print."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker


@dataclass(frozen=True)
class StdinHarness(Harness):
    caller = "stdin"
    process_per_call = prints_result = strict_format = True
    most_scouts = 3  # Each of their calls costs a process.

    def message(self, call: Stdin) -> bytes:
        return call.typed.encode(errors="surrogatepass")

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> "Maker":
        from behavsel_cli.inputs.making.stdin.maker import StdinMaker

        return StdinMaker(given, runner.settings.seed)
