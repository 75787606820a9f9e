from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.continuing import continue_from, run_folder
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import check_agreement, report
from behavsel_cli.files import write_atomically, write_source

EXAMPLE = "behavsel select sample_candidates --budget 2"


@with_groups(task=options.TASK, reports=(options.Reports,), running=(options.Running,))
def command(
    context: typer.Context,
    *,
    folder: Annotated[
        Path | None,
        Argument(
            metavar="[DIR]",
            is_eager=True,
            callback=continue_from("cluster"),
            help="The folder of candidates. Default: continue from the last `cluster` run, else this folder.",
        ),
    ] = None,
    write: Annotated[Path | None, options.file("Write the first pick, as a program that runs alone.")] = None,
    paths: Annotated[bool, Option("--paths", help="Print file paths instead of indices.")] = False,
    output: Annotated[Path | None, options.file("Also write the picks to a file.")] = None,
    save_inputs: options.SaveInputs = None,
    save_answers: Annotated[
        Path | None, options.file("Add the answers to --ask to this file of examples.")
    ] = None,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Print the indices of the candidates to submit, best first."""
    result = run_folder(context, folder, task, running)
    selection = result.record
    picks = "".join(f"{selection.by_index[index].path if paths else index}\n" for index in selection.selected)
    if output:
        write_atomically(output, picks)
    report(result, reports, stderr=True)
    if not reports["json"]:
        print(end=picks)
    if not selection.selected:
        raise typer.Exit(1)
    check_agreement(result.agreement, task["min_agreement"])
    if write:
        write_source(write, selection.solution(selection.selected[0]))
