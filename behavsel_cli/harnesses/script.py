"""Analysis scripts, each run once for its result."""

from collections.abc import Sequence
from dataclasses import dataclass
from zlib import crc32

from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.sandbox.runner import Runner


@dataclass(frozen=True)
class SeededRun(Call):
    seed: int

    def text(self, entry: str | None, limit: int | None = None) -> str:
        return f"seed {self.seed}"


@dataclass(frozen=True)
class ScriptHarness(Harness):
    caller = "script"
    timeout, memory = 60.0, 4 << 30
    process_per_call = True
    needs_source = True  # Bytecode can lose a script's last expression.

    def message(self, call: SeededRun) -> bytes:
        return str(call.seed).encode()

    def results(self, runner: Runner, scripts: Sequence[tuple[str, Program]]) -> list[Outcome]:
        """Each script comes with its run's name. A run draws its own chance, the same in all its steps."""
        seed = runner.settings.seed
        cases = {name: [Case(SeededRun(crc32(ascii((seed, name)).encode())))] for name, _ in scripts}
        work = [(program, cases[name]) for name, program in scripts]
        return [outcome for [outcome] in self.run_each(runner, work, details=True)]
