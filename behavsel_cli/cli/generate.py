import os
import re
import shlex
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from behavsel_cli.cli import options
from behavsel_cli.cli.consistency import report
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.reports import Reports, report_options
from behavsel_cli.errors import BehavselError, UsageError, require_extra
from behavsel_cli.generate.endpoint import KEY_VARIABLE, URL_VARIABLE, Endpoint, find_access
from behavsel_cli.generate.plan import Plan
from behavsel_cli.load.folders import listed
from behavsel_cli.load.text import read_text
from behavsel_cli.model.inputs import Sameness
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.tasks import Sources
from behavsel_cli.report.documents import document
from behavsel_cli.report.text import notify
from behavsel_cli.run.runner import Runner

EXAMPLE = 'behavsel generate "Count the blobs in data/blobs.png" --data data --model MODEL --output runs'
_FILE_NAME = re.compile(r"\S+\.(txt|md)")


def endpoint_options(
    base_url: Annotated[
        str | None, Option(metavar="URL", help=f"An OpenAI-compatible endpoint. Default: ${URL_VARIABLE}.")
    ] = None,
    model: Annotated[str | None, Option(metavar="NAME", help="The model to ask. Required.")] = None,
    key_env: Annotated[
        str, Option(metavar="NAME", help="The environment variable that holds the key.")
    ] = KEY_VARIABLE,
    temperature: Annotated[
        float | None, Option(min=0, max=2, metavar="NUMBER", help="Default: the endpoint's.")
    ] = None,
    max_tokens: Annotated[
        int | None, Option(min=1, metavar="N", help="The longest reply. Default: the endpoint's.")
    ] = None,
    retries: Annotated[
        int, Option(min=0, metavar="N", help="Retries after a rate limit, server error or lost connection.")
    ] = 4,
    request_timeout: Annotated[
        float, Option(min=0.001, max=86_400, metavar="SECONDS", help="How long to wait for a reply.")
    ] = 600,
) -> Endpoint:
    url, key = find_access(base_url, key_env)
    if not model:
        raise UsageError("Name the model with --model. Nothing was sent.")
    return Endpoint(url, key, key_env, model, temperature, max_tokens, retries, request_timeout)


@with_groups(
    endpoint=endpoint_options,
    sources=options.source_options,
    sameness=options.sameness_options,
    reports=report_options,
    settings=options.run_options,
    without=("guesses", "glob", "stdin", "prelude", "driver", "reference"),
)
def command(
    *,
    prompt: Annotated[str, typer.Argument(metavar="PROMPT", help="The task, or a file that holds it.")],
    output: Annotated[Path, Option(metavar="DIR", help="Where the runs go. An unfinished job continues.")],
    runs: Annotated[int, Option(min=1, max=10_000, metavar="N", help="Independent runs.")] = 3,
    parallel: Annotated[int, Option(min=1, max=256, metavar="N", help="Runs at once.")] = 3,
    fix_attempts: Annotated[
        int, Option(min=0, metavar="N", help="Times that a failing draft's traceback is sent back.")
    ] = 2,
    feedback_rounds: Annotated[
        int, Option(min=0, metavar="N", help="Times that the model reviews its code and result.")
    ] = 1,
    final_touch: Annotated[
        bool, Option("--final-touch", help="Have the code tidied; kept only if its result is unchanged.")
    ] = False,
    endpoint: Endpoint,
    sources: Sources,
    sameness: Sameness,
    min_agreement: options.MinAgreement = 0.0,
    json: options.Json = False,
    reports: Reports,
    settings: RunSettings,
) -> None:
    """Have a model write, fix and improve scripts.

    With --entry it writes solution_*.py functions for `cluster`, tried on --inputs and --examples.
    """
    require_extra("generate", "`generate`")
    from behavsel_cli.workflows.generating import generate

    if sources.entry and min_agreement:
        raise UsageError("With --entry, give --min-agreement to `cluster` or `select` afterwards.")
    if sources.entry and (reports.html or reports.junit):
        raise UsageError("With --entry, give --html or --junit to `select` afterwards.")
    plan = Plan(
        _task(prompt), output, runs, parallel, fix_attempts, feedback_rounds, final_touch, sources.entry
    )
    if endpoint.exposes_key:
        notify(f"Warning: the key in {endpoint.key_variable} travels unencrypted to an http:// address.")
    with Runner(settings) as runner:
        result = generate(plan, endpoint, sources, sameness, runner, notify)
    unfinished = _unfinished_text(result.unfinished) if result.unfinished else ""
    if result.consistency:
        reports.write_consistency(result.consistency, min_agreement, unfinished)
        report(result.consistency, json)
    elif result.solutions:
        paths = list(map(str, result.solutions))
        print(
            document(result.isolation, {"entry": plan.entry, "solutions": paths})
            if json
            else "\n".join(paths)
        )
        notify(f"Compare them with: {_cluster_command(plan, sources)}")
    if unfinished:
        raise BehavselError(unfinished)
    if result.consistency:
        options.check_agreement(result.consistency.agreement, min_agreement)


def _task(prompt: str) -> str:
    task = (
        read_text(Path(prompt)) if os.path.isfile(prompt) or _FILE_NAME.fullmatch(prompt) else prompt
    ).strip()
    if not task:
        raise UsageError("The prompt is empty. Describe the task, or name a file that does.")
    return task


def _cluster_command(plan: Plan, sources: Sources) -> str:
    words = ["behavsel", "cluster", plan.output, "--entry", plan.entry]
    files = [("--inputs", sources.inputs), ("--examples", sources.examples)]
    for option, path in (*files, *(("--data", folder) for folder in sources.data)):
        words += [option, path] if path else []
    words += [] if sources.inputs or sources.examples else ["--extra", "100"]
    return shlex.join(map(str, words))


def _unfinished_text(reasons: dict[str, str]) -> str:
    lines = [
        f"{listed([name for name in reasons if reasons[name] == reason])}: {reason}."
        for reason in dict.fromkeys(reasons.values())
    ]
    return "\n".join(["Some runs are unfinished.", *lines, "Repeat the command to continue them."])
