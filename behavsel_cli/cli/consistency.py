from pathlib import Path
from typing import Annotated

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.reports import Reports, report_options
from behavsel_cli.model.consistency import Consistency
from behavsel_cli.model.inputs import Sameness
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.tasks import Sources
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import notify
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.consistency import check_consistency

EXAMPLE = "behavsel consistency sample_candidates/blobs/precise --data sample_candidates/blobs/data"


@with_groups(
    sources=options.source_options,
    sameness=options.sameness_options,
    reports=report_options,
    settings=options.run_options,
    without=("inputs", "examples", "guesses", "entry", "stdin", "driver", "reference", "full_timeouts"),
)
def command(
    *,
    folder: Annotated[
        Path,
        typer.Argument(metavar="DIR", help="Holds solution_*.py scripts, or a subfolder of steps per run."),
    ],
    sources: Sources,
    sameness: Sameness,
    min_agreement: options.MinAgreement = 0.0,
    json: options.Json = False,
    reports: Reports,
    settings: RunSettings,
) -> None:
    """Run whole scripts, and show how far their results agree."""
    with ProgressBar("scripts") as bar, Runner(settings, bar.update) as runner:
        result = check_consistency(folder, sources, sameness, runner)
    reports.write_consistency(result, min_agreement)
    report(result, json)
    options.check_agreement(result.agreement, min_agreement)


def report(result: Consistency, json: bool) -> None:
    from behavsel_cli.report.consistency import consistency_document, show_consistency
    from behavsel_cli.report.consistency_text import script_trouble

    for hint in (*shared_trouble([run.final.outcome] for run in result.runs), *script_trouble(result)):
        notify(hint)
    if json:
        print(consistency_document(result))
    else:
        show_consistency(result)
