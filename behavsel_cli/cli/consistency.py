from pathlib import Path
from typing import Annotated

from typer import Argument

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import check_agreement, report, session
from behavsel_cli.features.consistency.result import ConsistencyResult
from behavsel_cli.features.consistency.text import script_trouble
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.text import notify

EXAMPLE = "behavsel consistency sample_candidates/blobs/precise --data sample_candidates/blobs/data"


@with_groups(
    "entry stdin project ref budget ask reference repeat rank checker full_timeouts",
    task=(options.Programs, options.Picking, options.Comparing),
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    *,
    folder: Annotated[
        Path, Argument(metavar="DIR", help="Holds solution_*.py scripts, or a subfolder of steps per run.")
    ],
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Run whole scripts, and show how far their results agree."""
    with session(running, reports) as behavsel:
        result = behavsel.consistency(folder, **task)
    report_with_hints(result, reports)
    check_agreement(result.record.agreement, task["min_agreement"])


def report_with_hints(result: ConsistencyResult, reports: Values) -> None:
    finals = (([run.final.outcome], 1) for run in result.record.runs)
    for hint in (*shared_trouble(finals), *script_trouble(result.record)):
        notify(hint)
    report(result, reports)
