import json
import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from behavsel_cli.api.behavsel import Behavsel
from behavsel_cli.api.settings import run_settings
from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import check_agreement
from behavsel_cli.errors import BehavselError, UsageError, require_extra
from behavsel_cli.features.batch.records import Plan, Status, Summary
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.model.values import counted
from behavsel_cli.report.text import notify
from behavsel_cli.tasks.loading import plain_harness

EXAMPLE = (
    "behavsel batch sample_candidates/batch/samples.jsonl --tasks sample_candidates/batch/tasks.jsonl "
    "--output picks.jsonl"
)


@with_groups(
    "html junit project ref", task=options.TASK, reports=(options.Reports,), running=(options.Running,)
)
def command(
    *,
    samples: Annotated[
        Path, Argument(metavar="SAMPLES", help="JSON Lines, gzipped or not, or a folder of task folders.")
    ],
    tasks: Annotated[
        Path | None, Option(metavar="FILE", help="JSON Lines: each task's entry_point, inputs and examples.")
    ] = None,
    output: Annotated[Path, Option(metavar="FILE", help="Gets a line for each task as it finishes.")],
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Run just this task, or a pattern's. Repeatable.")
    ] = None,
    update: Annotated[
        bool, Option("--update", help="Redo lines made from other samples or options; keep the rest.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output, whatever it holds.")] = False,
    no_statement: Annotated[
        bool, Option("--no-statement", help="Take no examples from a task's statement or prompt.")
    ] = False,
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster.")
    ] = None,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Select for many tasks. After an interruption, the same command continues.

    With task folders, --inputs, --examples, --guesses and --reference name a file in each folder.
    """
    from behavsel_cli.features.batch.journal import Existing, is_standard_output
    from behavsel_cli.features.batch.report import BatchProgress, summary_document, summary_text
    from behavsel_cli.features.batch.running import Request, run_batch

    if update and overwrite:
        raise UsageError("--update keeps some lines and --overwrite keeps none. Give one of them.")
    if scheduler is not None:
        require_extra("dask", "--scheduler")
    existing = Existing.OVERWRITE if overwrite else Existing.UPDATE if update else Existing.REFUSE
    request = Request(samples, tasks, output, only or [], existing, scheduler)
    chosen = SelectOptions(**task)
    plan = Plan(chosen, run_settings(**running), plain_harness(chosen), Behavsel, not no_statement)
    try:
        with closing(BatchProgress()) as progress:
            summary = run_batch(request, plan, progress)
    except KeyboardInterrupt:
        notify(f"Interrupted. To continue, give the same command{' without --overwrite' * overwrite}.")
        raise
    facts = summary, output, progress.seconds
    shown = json.dumps(summary_document(*facts)) if reports["json"] else summary_text(*facts)
    print(shown, file=sys.stderr if is_standard_output(output) else sys.stdout)
    _check_statuses(summary)
    check_agreement(summary.agreement, chosen.min_agreement)


def _check_statuses(summary: Summary) -> None:
    if faults := summary.statuses[Status.FAULT]:
        raise BehavselError(
            f"behavsel failed on {counted(faults, 'task')}. Run it again to retry just those."
        )
    if summary.statuses[Status.INVALID] and not any(status.settled for status in summary.statuses):
        raise UsageError("No task could be run, for the reasons above.")
