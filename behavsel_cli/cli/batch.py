from pathlib import Path
from typing import Annotated

from typer import Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.many import Many, Samples, conclude, many_session, output_option
from behavsel_cli.cli.reports import check_agreement

EXAMPLE = (
    "behavsel batch sample_candidates/batch/samples.jsonl --tasks sample_candidates/batch/tasks.jsonl "
    "--output picks.jsonl"
)


@with_groups(
    "html junit project ref",
    many=(Many,),
    task=options.TASK,
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    *,
    samples: Samples,
    output: Annotated[Path, output_option("Gets a line for each task as it finishes.")],
    no_statement: Annotated[
        bool, Option("--no-statement", help="Take no examples from a task's statement or prompt.")
    ] = False,
    many: Values,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Select for many tasks. After an interruption, the same command continues.

    With task folders, an option such as --examples names a file in each folder.
    """
    with many_session(running, many) as behavsel:
        result = behavsel.batch(samples, output=output, no_statement=no_statement, **many, **task)
    conclude(result, output, reports)
    check_agreement(result.agreement, task["min_agreement"])
