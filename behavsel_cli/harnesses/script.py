"""Analysis scripts, each run once for its result."""

import math
import zlib
from array import array
from binascii import a2b_base64
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass, replace
from functools import cache

from behavsel_cli.child.calling.script_images import DEFLATED, ITEM_CODES, LARGEST_IMAGE
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.model.values import Array, Record, Unreadable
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
        cases = {name: [Case(SeededRun(zlib.crc32(ascii((seed, name)).encode())))] for name, _ in scripts}
        work = [(program, cases[name]) for name, program in scripts]
        outcomes = [outcome for [outcome] in self.run_each(runner, work, details=True)]
        inflated = cache(_inflated)  # Equal images share their pixels.
        for at, outcome in enumerate(outcomes):
            match outcome.value:
                case Record(name, [[int(), *_] as shape, str(dtype), str(code), str(text)]) if (
                    name == DEFLATED
                ):
                    if all(type(size) is int and size > 0 for size in shape):
                        outcomes[at] = replace(outcome, value=inflated(tuple(shape), dtype, code, text))
        return outcomes


def _inflated(shape: tuple[int, ...], dtype: str, code: str, text: str) -> Array | Unreadable:
    """A script may have forged any of it."""
    if code in ITEM_CODES and len(shape) in (2, 3):
        with suppress(ValueError, zlib.error):
            items = array(code, zlib.decompressobj().decompress(a2b_base64(text), LARGEST_IMAGE))
            if len(items) == math.prod(shape):
                return Array(shape, dtype, items)
    return Unreadable("the program garbled its report")
