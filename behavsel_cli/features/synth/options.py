"""The options of `synth`."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.records import Engine
from behavsel_cli.tasks.options import Comparing


@dataclass(frozen=True, kw_only=True)
class SynthOptions(Comparing):
    reference: Path | None = None
    inputs: Path | None = None
    domain: Sequence[str] | Mapping[str, Sequence[Any]] | None = None
    range: str = "-32..32"
    entry: str | None = None
    spec: str | None = None
    max_inputs: int = 2000
    max_iterations: int = 20
    max_time: float = 120
    engine: Engine = Engine.AUTO

    def __post_init__(self) -> None:
        if not 0 < self.max_time < math.inf:
            raise UsageError(f"--max-time {self.max_time:g}: give a number of seconds above 0.")
