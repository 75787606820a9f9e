from pathlib import Path
from typing import Annotated

import typer
from typer import Argument

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.outputs import Guarding
from behavsel_cli.cli.reports import report, session
from behavsel_cli.errors import UsageError
from behavsel_cli.features.diff.records import Verdict
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.text import notify

EXAMPLE = "behavsel diff sample_candidates/solution_0.py sample_candidates/solution_2.py"


@with_groups(
    "reference budget rank ask repeat min_agreement",
    task=options.TASK,
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    context: typer.Context,
    *,
    reference: Annotated[Path, Argument(metavar="REFERENCE.py", help="The program that is right.")],
    target: Annotated[Path, Argument(metavar="TARGET", help="A program, or a folder of candidates.")],
    domain: options.Domains = None,
    max_inputs: Annotated[
        int, options.count("A larger domain is checked on a seeded draw of this size.", 1)
    ] = 2000,
    task: Values,
    reports: Values,
    running: Values,
) -> None:
    """Find inputs on which candidates depart from a reference.

    It generates up to 1,500 inputs unless --extra or --domain says otherwise, shrinks those that differ,
    and exits 1 if any does.
    """
    if task["stdin"] and domain:
        raise UsageError("--domain is for functions.")
    with session(running, reports, Guarding(context.params)) as behavsel:
        result = behavsel.diff(reference, target, domain=domain, max_inputs=max_inputs, **task)
    findings = result.record.findings
    for hint in shared_trouble(([it.contrast.got] if it.contrast else [], 1) for it in findings):
        notify(hint)
    report(result, reports)
    if any(finding.verdict is not Verdict.NO_DIFFERENCE_FOUND for finding in findings):
        raise typer.Exit(1)
