"""A fitted family, for the terminal and as JSON."""

from typing import TYPE_CHECKING, Any

from behavsel_cli.features.fit.records import Fit, FitStatus, Score, Scores
from behavsel_cli.model.values import render
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.text import outcome_text

if TYPE_CHECKING:
    from rich.console import Console

_MOST_LISTED, _MOST_SHOWN = 20, 5
_CELL = 60
_VERDICTS = {
    FitStatus.PASSED: "Every case is within the tolerance ({}), and the control is not. "
    "Other inputs were not run.",
    FitStatus.MISSED: "Some cases are outside the tolerance ({}). Try another family, or for measured "
    "data give --rtol or --atol.",
    FitStatus.INCONCLUSIVE: "Always predicting the mean passes the holdout too ({}), so the check shows "
    "nothing. Hold out more varied cases, or tighten the tolerance.",
}


def fit_document(fit: Fit) -> Document:
    scores = fit.scores
    return document(
        fit.isolation,
        {
            "status": fit.status,
            "reason": fit.refusal or _verdict(fit),
            "family": fit.family,
            "entry": fit.entry,
            "coefficients": fit.frozen.coefficients,
            "program": fit.frozen.program,
            "rtol": fit.sameness.rtol,
            "atol": fit.sameness.atol,
            "train": scores and _score_fields(scores.train, fit.entry),
            "holdout": scores and _score_fields(scores.holdout, fit.entry),
            "control": scores
            and {"program": fit.control_program, **_score_fields(scores.control, fit.entry)},
        },
    )


def _score_fields(score: Score, entry: str) -> dict[str, Any]:
    return {
        "passed": not score.misses,
        "cases": score.cases,
        "missed": len(score.misses),
        "largest_error": score.largest_error,
        "rmse": score.rmse,
        "r2": score.r2,
        "misses": [
            {"input": item.call_text(entry), "expected": render(item.examples[0].value), "got": got.text()}
            for item, got in score.misses[:_MOST_LISTED]
        ],
    }


def _verdict(fit: Fit) -> str:
    return _VERDICTS[fit.status].format(f"rtol {fit.sameness.rtol:g}, atol {fit.sameness.atol:g}")


def show_fit(fit: Fit, scores: Scores, out: "Console") -> None:
    from behavsel_cli.report.programs import print_program
    from behavsel_cli.report.terminal import new_table, text

    print_program(fit.frozen.program, out)
    table = new_table()
    table.add_column("Check")
    for heading in ("Cases", "Missed", "Largest error", "RMSE", "R²"):
        table.add_column(heading, justify="right")
    for name, score in (
        ("Training", scores.train),
        ("Holdout", scores.holdout),
        ("Control (the mean)", scores.control),
    ):
        errors = ("no number" if it is None else f"{it:.3g}" for it in (score.largest_error, score.rmse))
        r2 = "none" if score.r2 is None else f"{score.r2:.6g}"
        table.add_row(name, f"{score.cases:,}", f"{len(score.misses):,}", *errors, r2)
    out.print(table, "")
    for item, got in (scores.holdout.misses + scores.train.misses)[:_MOST_SHOWN]:
        call, expected = item.call_text(fit.entry, _CELL), render(item.examples[0].value, _CELL)
        out.print(text(f"{item.place}: {call} gave {outcome_text(got, _CELL)}, not {expected}"))
    out.print(text(f"{fit.status}: {_verdict(fit)}"))
