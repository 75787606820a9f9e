"""What `fit` returns."""

from typing import TYPE_CHECKING

from behavsel_cli.features.fit.records import Fit
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Result

if TYPE_CHECKING:
    from rich.console import Console


class MissFields(Fields):
    input: str
    expected: str
    got: str


class ScoreFields(Fields):
    passed: bool
    cases: int
    missed: int
    largest_error: float | None
    rmse: float | None
    r2: float | None
    misses: list[MissFields]


class ControlFields(ScoreFields):
    program: str


class FitResult(Result[Fit]):
    status: str
    reason: str
    family: str
    entry: str
    coefficients: dict[str, float]
    program: str
    rtol: float
    atol: float
    train: ScoreFields
    holdout: ScoreFields
    control: ControlFields

    def document(self) -> Document:
        from behavsel_cli.features.fit.report import fit_document

        return fit_document(self.record)

    def show(self, out: "Console") -> None:
        assert self.record.scores
        from behavsel_cli.features.fit.report import show_fit

        show_fit(self.record, self.record.scores, out)
