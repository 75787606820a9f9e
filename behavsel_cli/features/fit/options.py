"""The options of `fit`."""

from dataclasses import dataclass
from pathlib import Path

from behavsel_cli.model.sameness import Sameness


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    train: Path
    holdout: Path
    degree: int | None = None
    entry: str | None = None
    rtol: float = 1e-9
    atol: float = 1e-12

    @property
    def sameness(self) -> Sameness:
        return Sameness(self.rtol, self.atol, stated=True)
