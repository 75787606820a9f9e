import os
import re
import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.consistency import report_with_hints
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import check_agreement, report, session
from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.consistency.result import ConsistencyResult
from behavsel_cli.features.generate.options import (
    HIGHEST_TEMPERATURE,
    KEY_VARIABLE,
    MOST_AT_ONCE,
    MOST_RUNS,
    REQUEST_SECONDS,
    URL_VARIABLE,
)
from behavsel_cli.inputs.reading.text import read_text
from behavsel_cli.report.text import notify

EXAMPLE = 'behavsel generate "Count the blobs in data/blobs.png" --data data --model MODEL --output runs'

_FILE_NAME = re.compile(r"\S+\.(txt|md)")


class Model:
    """The model"""

    base_url: Annotated[
        str | None, Option(metavar="URL", help=f"An OpenAI-compatible endpoint. Default: ${URL_VARIABLE}.")
    ] = None
    model: Annotated[str | None, Option(metavar="NAME", help="The model to ask. Required.")] = None
    key_env: Annotated[str, Option(metavar="NAME", help="The environment variable that holds the key.")] = (
        KEY_VARIABLE
    )
    temperature: Annotated[
        float | None, options.number("Default: the endpoint's.", most=HIGHEST_TEMPERATURE)
    ] = None
    max_tokens: Annotated[int | None, options.count("The longest reply. Default: the endpoint's.", 1)] = None
    retries: Annotated[int, options.count("Retries after a rate limit, server error or lost connection.")] = 4
    request_timeout: Annotated[
        float, options.number("How long to wait for a reply.", "SECONDS", *REQUEST_SECONDS)
    ] = 600


class Runs:
    """The runs"""

    runs: Annotated[int, options.count("Independent runs.", 1, MOST_RUNS)] = 3
    parallel: Annotated[int, options.count("Runs at once.", 1, MOST_AT_ONCE)] = 3
    fix_attempts: Annotated[int, options.count("Times that a failing draft's traceback is sent back.")] = 2
    feedback_rounds: Annotated[int, options.count("Times that the model reviews its code and result.")] = 1
    final_touch: Annotated[
        bool, Option("--final-touch", help="Have the code tidied; kept only if its result is unchanged.")
    ] = False


@with_groups(
    "extra tests statement guesses generator validator driver stdin glob prelude project ref "
    "budget ask reference repeat rank checker",
    job=(Model, Runs, *options.TASK),
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    *,
    prompt: Annotated[str, Argument(metavar="PROMPT", help="The task, or a file that holds it.")],
    output: Annotated[Path, Option(metavar="DIR", help="Where the runs go. An unfinished job continues.")],
    job: Values,
    reports: Values,
    running: Values,
) -> None:
    """Have a model write, fix and improve scripts.

    With --entry it writes solution_*.py functions for `cluster`, tried on --inputs and --examples.
    """
    if job["entry"] and (reports["html"] or reports["junit"]):
        raise UsageError("With --entry, give --html or --junit to `select` afterwards.")
    with session(running, reports) as behavsel:
        result = behavsel.generate(_task(prompt), output=output, **job)
    if isinstance(result, ConsistencyResult):
        report_with_hints(result, reports)
    else:
        report(result, reports)
        notify(f"Compare them with: {_cluster_command(output, job)}")
    if result.unfinished:
        raise BehavselError(result.unfinished)
    if isinstance(result, ConsistencyResult):
        check_agreement(result.record.agreement, job["min_agreement"])


def _task(prompt: str) -> str:
    return read_text(Path(prompt)) if os.path.isfile(prompt) or _FILE_NAME.fullmatch(prompt) else prompt


def _cluster_command(output: Path, job: Values) -> str:
    words = ["behavsel", "cluster", output, "--entry", job["entry"]]
    files = [("--inputs", job["inputs"]), ("--examples", job["examples"])]
    for option, path in (*files, *(("--data", folder) for folder in job["data"] or ())):
        words += [option, path] if path else []
    words += [] if job["inputs"] or job["examples"] else ["--extra", "100"]
    return shlex.join(map(str, words))
