import sys
from contextlib import closing
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.errors import BehavselError, UsageError, require_extra
from behavsel_cli.model.batch import Status, Summary
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.tasks import Sources, Strategy
from behavsel_cli.model.values import counted
from behavsel_cli.report.text import notify

EXAMPLE = (
    "behavsel batch sample_candidates/batch/samples.jsonl --tasks sample_candidates/batch/tasks.jsonl "
    "--output picks.jsonl"
)


@with_groups(sources=options.source_options, strategy=options.strategy_options, settings=options.run_options)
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
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster.")
    ] = None,
    sources: Sources,
    strategy: Strategy,
    min_agreement: options.MinAgreement = 0.0,
    json: options.Json = False,
    settings: RunSettings,
) -> None:
    """Select for many tasks. After an interruption, the same command continues.

    With task folders, --inputs, --examples, --guesses and --reference name a file in each folder.
    """
    from behavsel_cli.report.batch import BatchProgress, summary_document, summary_text
    from behavsel_cli.workflows.batch import Request, run_batch
    from behavsel_cli.workflows.batch_journal import Existing, is_standard_output

    if update and overwrite:
        raise UsageError("--update keeps some lines and --overwrite keeps none. Give one of them.")
    if scheduler is not None:
        require_extra("dask", "--scheduler")
    existing = Existing.OVERWRITE if overwrite else Existing.UPDATE if update else Existing.REFUSE
    request = Request(samples, tasks, output, only or [], existing, scheduler)
    try:
        with closing(BatchProgress()) as progress:
            summary = run_batch(request, sources, strategy, settings, progress)
    except KeyboardInterrupt:
        notify(f"Interrupted. To continue, give the same command{' without --overwrite' * overwrite}.")
        raise
    shown = (summary_document if json else summary_text)(summary, output, progress.seconds)
    print(shown, file=sys.stderr if is_standard_output(output) else sys.stdout)
    _check_statuses(summary)
    options.check_agreement(summary.agreement, min_agreement)


def _check_statuses(summary: Summary) -> None:
    if faults := summary.statuses[Status.FAULT]:
        raise BehavselError(
            f"behavsel failed on {counted(faults, 'task')}. Run it again to retry just those."
        )
    if summary.statuses[Status.INVALID] and not any(status.settled for status in summary.statuses):
        raise UsageError("No task could be run, for the reasons above.")
