from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.refusal import reporting_refusal
from behavsel_cli.cli.reports import report, session
from behavsel_cli.features.fit.options import HIGHEST_DEGREE
from behavsel_cli.features.fit.records import Family, FitStatus
from behavsel_cli.files import write_atomically
from behavsel_cli.tasks.outputs import check_output

EXAMPLE = (
    "behavsel fit power --train sample_candidates/fit/train.yaml --holdout sample_candidates/fit/holdout.yaml"
)


@with_groups("html junit full_timeouts", reports=(options.Reports,), running=(options.Running,))
def command(
    *,
    family: Annotated[Family, Argument(metavar="FAMILY", help=f"One of: {', '.join(Family)}.")],
    train: Annotated[Path, options.file("Cases to fit: CSV with the answer last, or an inputs file.")],
    holdout: Annotated[Path, options.file("Other cases, used only to judge the fit.")],
    degree: Annotated[
        int | None, options.count("For polynomial. Default: the lowest that fits.", 1, HIGHEST_DEGREE)
    ] = None,
    entry: Annotated[str | None, Option(metavar="NAME", help="The function's name. Default: f.")] = None,
    rtol: Annotated[float, options.number("Relative tolerance.")] = 1e-9,
    atol: Annotated[float, options.number("Absolute tolerance.")] = 1e-12,
    output: Annotated[Path | None, options.file("Write the program, if it passes.")] = None,
    reports: Values,
    running: Values,
) -> None:
    """Fit a numeric family, and judge it on held-out cases."""
    check_output(output, train, holdout)
    with reporting_refusal(reports), session(running, reports) as behavsel:
        result = behavsel.fit(
            family, train=train, holdout=holdout, degree=degree, entry=entry, rtol=rtol, atol=atol
        )
    fit = result.record
    report(result, reports)
    if fit.status is not FitStatus.PASSED:
        raise typer.Exit(1)
    if output:
        write_atomically(output, fit.frozen.program)
