from pathlib import Path
from typing import Annotated

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.cluster import report
from behavsel_cli.cli.continuing import continue_from, run_folder
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.reports import Reports, report_options
from behavsel_cli.files import write_atomically
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.tasks import Sources, Strategy

EXAMPLE = "behavsel select sample_candidates --budget 2"


@with_groups(
    sources=options.source_options,
    strategy=options.strategy_options,
    reports=report_options,
    settings=options.run_options,
)
def command(
    context: typer.Context,
    *,
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            is_eager=True,
            callback=continue_from("cluster"),
            help="The folder of candidates. Default: continue from the last `cluster` run, else this folder.",
        ),
    ] = None,
    sources: Sources,
    strategy: Strategy,
    min_agreement: options.MinAgreement = 0.0,
    paths: Annotated[bool, typer.Option("--paths", help="Print file paths instead of indices.")] = False,
    output: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Also write the picks to a file.")
    ] = None,
    save_inputs: options.SaveInputs = None,
    save_answers: Annotated[
        Path | None, typer.Option(metavar="FILE", help="Add the answers to --ask to this file of examples.")
    ] = None,
    json: options.Json = False,
    reports: Reports,
    settings: RunSettings,
) -> None:
    """Print the indices of the candidates to submit, best first."""
    selection = run_folder(context, folder, sources, strategy, settings, save_answers)
    picks = "".join(f"{selection.by_index[index].path if paths else index}\n" for index in selection.selected)
    if output:
        write_atomically(output, picks)
    reports.write_selection(selection, min_agreement, picking=True)
    report(selection, json, save_inputs, picking=True)
    if not json:
        print(end=picks)
    if not selection.selected:
        raise typer.Exit(1)
    options.check_agreement(selection.ranking.agreement, min_agreement)
