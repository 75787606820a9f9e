from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.outputs import check_output
from behavsel_cli.errors import BehavselError
from behavsel_cli.files import write_atomically
from behavsel_cli.model.fitting import Family, FitStatus
from behavsel_cli.model.inputs import Sameness
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.run.runner import Runner

EXAMPLE = (
    "behavsel fit power --train sample_candidates/fit/train.yaml --holdout sample_candidates/fit/holdout.yaml"
)


@with_groups(settings=options.run_options, without=("full_timeouts",))
def command(
    *,
    family: Annotated[Family, typer.Argument(metavar="FAMILY", help=f"One of: {', '.join(Family)}.")],
    train: Annotated[Path, Option(metavar="FILE", help="Cases to fit: an inputs file with `expect`.")],
    holdout: Annotated[Path, Option(metavar="FILE", help="Other cases, used only to judge the fit.")],
    degree: Annotated[
        int | None, Option(min=1, max=3, metavar="N", help="For polynomial. Default: the lowest that fits.")
    ] = None,
    entry: Annotated[str | None, Option(metavar="NAME", help="The function's name. Default: f.")] = None,
    rtol: options.Rtol = 1e-9,
    atol: options.Atol = 1e-12,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the program, if it passes.")] = None,
    json: options.Json = False,
    settings: RunSettings,
) -> None:
    """Fit a numeric family, and judge it on held-out cases."""
    check_output(output, train, holdout)
    with Runner(settings) as runner:
        from behavsel_cli.report.fitting import fit_document, show_fit
        from behavsel_cli.workflows.fitting import FitRequest, fit

        result = fit(FitRequest(family, degree, train, holdout, entry, Sameness(rtol, atol)), runner)
    if json:
        print(fit_document(result))
    if result.scores is None:
        raise BehavselError(result.refusal)
    if not json:
        show_fit(result, result.scores)
    if result.status is not FitStatus.PASSED:
        raise typer.Exit(1)
    if output:
        write_atomically(output, result.frozen.program)
