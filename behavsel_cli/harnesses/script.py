"""Analysis scripts, each run once for its result."""

from collections.abc import Sequence
from dataclasses import dataclass

from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner


@dataclass(frozen=True)
class ScriptHarness(Harness):
    caller = "script"
    timeout, memory = 60.0, 4 << 30
    process_per_call = True
    needs_source = True  # Bytecode can lose a script's last expression.

    def message(self, call: Stdin) -> bytes:
        return b""

    def results(self, runner: Runner, scripts: Sequence[Program]) -> list[Outcome]:
        return [outcome for [outcome] in self.run(runner, scripts, [Case(Stdin())], details=True)]
