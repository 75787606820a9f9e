from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.outputs import check_outputs
from behavsel_cli.cli.reports import Reports, report_options
from behavsel_cli.errors import UsageError
from behavsel_cli.model.differences import Verdict
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.tasks import Sources, Strategy
from behavsel_cli.report.differences import differences_document, show_differences
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import notify
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.diffing import diff
from behavsel_cli.workflows.tasks import load_task

EXAMPLE = "behavsel diff sample_candidates/solution_0.py sample_candidates/solution_2.py"


@with_groups(
    sources=options.source_options,
    strategy=options.strategy_options,
    reports=report_options,
    settings=options.run_options,
    without=("reference", "budget", "rank", "ask", "repeat"),
)
def command(
    context: typer.Context,
    *,
    reference: Annotated[Path, typer.Argument(metavar="REFERENCE.py", help="The program that is right.")],
    target: Annotated[Path, typer.Argument(metavar="TARGET", help="A program, or a folder of candidates.")],
    sources: Sources,
    strategy: Strategy,
    domain: options.Domains = None,
    max_inputs: Annotated[
        int,
        typer.Option(min=1, metavar="N", help="A larger domain is checked on a seeded draw of this size."),
    ] = 2000,
    json: options.Json = False,
    reports: Reports,
    settings: RunSettings,
) -> None:
    """Find inputs on which candidates depart from a reference.

    It generates 500 inputs unless --extra or --domain says otherwise, shrinks those that differ,
    and exits 1 if any does.
    """
    if (sources.driver and (domain or strategy.extra)) or (sources.stdin and domain):
        raise UsageError("--domain is for functions, and with --driver the probes are the only inputs.")
    sources = replace(sources, reference=reference)
    with ProgressBar("programs") as bar, Runner(settings, bar.update) as runner:
        task = load_task(target, sources)
        check_outputs(context.params, sources, task, target)
        for notice in task.notices:
            notify(notice)
        result = diff(task, strategy, domain or (), max_inputs, runner)
    reports.write_differences(result)
    for hint in shared_trouble([it.contrast.got] if it.contrast else [] for it in result.findings):
        notify(hint)
    if json:
        print(differences_document(result))
    else:
        show_differences(result)
    if any(finding.verdict is not Verdict.NO_DIFFERENCE_FOUND for finding in result.findings):
        raise typer.Exit(1)
