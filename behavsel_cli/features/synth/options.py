"""The options of `synth`."""

import builtins
import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.records import Engine
from behavsel_cli.model.limits import MOST_INPUTS
from behavsel_cli.tasks.options import Comparing, check_number, chosen


@dataclass(frozen=True, kw_only=True)
class SynthOptions(Comparing):
    reference: Path | str | Callable[..., Any] | None = None
    inputs: Path | Sequence[Any] | None = None
    domain: Sequence[str] | Mapping[str, Sequence[Any]] | None = None
    range: str | builtins.range = "-32..32"
    entry: str | None = None
    spec: str | None = None
    max_inputs: int = 2000
    max_iterations: int = 20
    max_time: float = 120
    engine: str = Engine.AUTO

    def __post_init__(self) -> None:
        check_number("max_inputs", self.max_inputs, 1, MOST_INPUTS)
        check_number("max_iterations", self.max_iterations, 1)
        chosen("engine", self.engine, Engine)
        if not (callable(self.reference) or isinstance(self.reference, Path | str | None)):
            raise UsageError("Give the reference as source text, a Path or a function.")
        if not isinstance(self.max_time, int | float) or not 0 < self.max_time < math.inf:
            raise UsageError(f"--max-time {self.max_time}: give a number of seconds above 0.")
