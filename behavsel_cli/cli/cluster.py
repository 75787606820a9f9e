from pathlib import Path
from typing import Annotated

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.continuing import run_folder
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.reports import Reports, report_options
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.results import Selection
from behavsel_cli.model.tasks import Sources, Strategy
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import selection_document
from behavsel_cli.report.text import notify

EXAMPLE = "behavsel cluster sample_candidates"


@with_groups(
    sources=options.source_options,
    strategy=options.strategy_options,
    reports=report_options,
    settings=options.run_options,
    without=("budget", "ask", "reference", "junit"),
)
def command(
    context: typer.Context,
    *,
    folder: Annotated[Path, typer.Argument(metavar="[DIR]", help="The folder of candidates.")] = Path(),
    sources: Sources,
    strategy: Strategy,
    min_agreement: options.MinAgreement = 0.0,
    save_inputs: options.SaveInputs = None,
    json: options.Json = False,
    reports: Reports,
    settings: RunSettings,
) -> None:
    """Run the candidates, and group those that behave alike."""
    selection = run_folder(context, folder, sources, strategy, settings)
    reports.write_selection(selection, min_agreement, picking=False)
    report(selection, json, save_inputs, picking=False)
    options.check_agreement(selection.ranking.agreement, min_agreement)


def report(selection: Selection, json: bool, save_inputs: Path | None, picking: bool) -> None:
    if save_inputs:
        from behavsel_cli.workflows.answers import save_separating_inputs

        notify(f"Wrote {counted(save_separating_inputs(save_inputs, selection), 'input')} to {save_inputs}.")
    if json:
        print(selection_document(selection, with_picks=picking))
    else:
        from behavsel_cli.report.clusters import show_clusters

        show_clusters(selection, picking)
