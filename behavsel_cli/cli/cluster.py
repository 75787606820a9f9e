from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from behavsel_cli.cli import options
from behavsel_cli.cli.continuing import run_folder
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import check_agreement, report

EXAMPLE = "behavsel cluster sample_candidates"


@with_groups(
    "budget ask reference junit", task=options.TASK, reports=(options.Reports,), running=(options.Running,)
)
def command(
    context: typer.Context,
    *,
    folder: Annotated[Path, Argument(metavar="[DIR]", help="The folder of candidates.")] = Path(),
    task: Values,
    save_inputs: options.SaveInputs = None,
    reports: Values,
    running: Values,
) -> None:
    """Run the candidates, and group those that behave alike."""
    result = run_folder(context, folder, task, running)
    report(result, reports)
    check_agreement(result.agreement, task["min_agreement"])
