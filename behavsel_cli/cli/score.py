from pathlib import Path
from typing import Annotated

from typer import Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.many import Many, Samples, conclude, many_session, output_option
from behavsel_cli.errors import UsageError

EXAMPLE = (
    "behavsel score sample_candidates/batch/samples.jsonl --tasks sample_candidates/batch/tasks.jsonl "
    "--output scores.jsonl"
)


@with_groups(
    "html junit project ref extra statement guesses generator validator",
    many=(Many,),
    task=(options.Inputs, options.Programs, options.Comparing),
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    *,
    samples: Samples,
    output: Annotated[Path | None, output_option("Gets a line for each sample as its task finishes.")] = None,
    k: Annotated[
        str | None, Option("-k", "--k", metavar="K,K", help="The k of each pass@k. Default: 1,10,100.")
    ] = None,
    picks: Annotated[Path | None, options.file("What `batch` wrote: also score its picks.")] = None,
    many: Values,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Judge samples by hidden tests, and report pass@k.

    After an interruption, the same command continues from --output.
    """
    try:
        sizes = None if k is None else [int(word) for word in k.split(",")]
    except ValueError:
        raise UsageError(f"-k {k}: give whole numbers with commas between them, such as 1,10.") from None
    with many_session(running, many) as behavsel:
        result = behavsel.score_samples(samples, output=output, k=sizes, picks=picks, **many, **task)
    conclude(result, output, reports)
