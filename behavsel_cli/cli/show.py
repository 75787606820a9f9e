from pathlib import Path
from typing import Annotated

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.continuing import continue_from, continued_run, run_folder
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import report
from behavsel_cli.errors import UsageError
from behavsel_cli.features.select.show import Account, ShowResult
from behavsel_cli.report.text import labels

EXAMPLE = "behavsel cluster sample_candidates && behavsel show 2"


@with_groups(
    "budget ask reference min_agreement html junit",
    task=options.TASK,
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    context: typer.Context,
    *,
    index: Annotated[int, typer.Argument(metavar="INDEX", min=0, help="The number beside its file's name.")],
    folder: Annotated[
        Path | None,
        typer.Argument(
            metavar="[DIR]",
            is_eager=True,
            callback=continue_from("select", "cluster"),
            help="The folder of candidates. Default: continue from the last `cluster` or `select` run.",
        ),
    ] = None,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Show one candidate in full.

    That is its outcomes, tracebacks and printed text, and a diff against the first pick.
    """
    earlier = continued_run(context)
    if not earlier and not folder:
        raise UsageError(
            "There is no run to show in this directory. Run `behavsel cluster DIR` first, "
            f"or name the folder: `behavsel show {index} DIR`."
        )
    selection = run_folder(context, folder, task, running).record
    if index not in selection.by_index:
        raise UsageError(f"No candidate has the index {index}. There are: {labels(selection.candidates)}.")
    # The saved pick comes first: it may rest on answers to questions, which are not asked again.
    picks = [it for it in selection.candidates if earlier and it.path == earlier.first_pick]
    picks += [selection.by_index[picked] for picked in selection.selected]
    account = Account(selection, selection.by_index[index], picks[0] if picks else None, selection.sameness)
    report(ShowResult(account), reports)
