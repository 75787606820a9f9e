"""Numeric families, and how a fitted one did."""

from dataclasses import dataclass
from enum import StrEnum

from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Isolation
from behavsel_cli.model.sameness import Sameness


class Family(StrEnum):
    LINEAR = "linear"
    POLYNOMIAL = "polynomial"
    POWER = "power"
    CLAMP = "clamp"
    RATIONAL = "rational"
    PIECEWISE_LINEAR = "piecewise_linear"
    EXPONENTIAL = "exponential"
    LOG = "log"
    AFFINE_VEC = "affine_vec"
    SCALED_SIGMOID = "scaled_sigmoid"


class FitStatus(StrEnum):
    PASSED = "passed"
    MISSED = "missed"
    INCONCLUSIVE = "inconclusive"
    REFUSED = "refused"


@dataclass(frozen=True)
class Frozen:
    """Coefficients, and the plain Python that they are written into."""

    coefficients: dict[str, float]
    program: str


@dataclass(frozen=True)
class Score:
    """One program on one file's cases."""

    cases: int
    misses: list[tuple[Case, Outcome]]
    largest_error: float | None  # None if some call gave no finite number.
    rmse: float | None
    r2: float | None  # Also None if the answers are all the same.


@dataclass(frozen=True)
class Scores:
    train: Score
    holdout: Score
    control: Score  # Of always predicting the training mean, on the holdout.


@dataclass(frozen=True)
class Fit:
    family: Family
    entry: str
    frozen: Frozen
    control_program: str
    sameness: Sameness
    isolation: Isolation | None
    scores: Scores | None  # None if nothing could be run.
    refusal: str = ""

    @property
    def status(self) -> FitStatus:
        if self.scores is None:
            return FitStatus.REFUSED
        if self.scores.train.misses or self.scores.holdout.misses:
            return FitStatus.MISSED
        return FitStatus.PASSED if self.scores.control.misses else FitStatus.INCONCLUSIVE
