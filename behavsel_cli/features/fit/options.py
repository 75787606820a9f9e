"""The options of `fit`."""

from collections.abc import Iterable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from behavsel_cli.model.sameness import Sameness
from behavsel_cli.tasks.options import check_number

Cases = Path | Iterable[Any]  # A file, or pairs of an input and its answer.
HIGHEST_DEGREE = 3


@dataclass(frozen=True, kw_only=True)
class FitOptions:
    train: Cases
    holdout: Cases
    degree: int | None = None
    entry: str | None = None
    rtol: float = 1e-9
    atol: float = 1e-12

    def __post_init__(self) -> None:
        check_number("rtol", self.rtol, whole=False)
        check_number("atol", self.atol, whole=False)
        if self.degree is not None:
            check_number("degree", self.degree, 1, HIGHEST_DEGREE)

    @property
    def sameness(self) -> Sameness:
        return Sameness(self.rtol, self.atol, stated=True)
