from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.outputs import Guarding
from behavsel_cli.cli.reports import report, session
from behavsel_cli.errors import UsageError
from behavsel_cli.features.diff.records import Verdict
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.text import notify

if TYPE_CHECKING:
    from behavsel_cli.features.changes.result import ChangesResult
    from behavsel_cli.features.diff.result import DiffResult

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
    reference: Annotated[
        Path | None,
        Argument(metavar="REFERENCE.py", help="The program that is right. With --base, the project."),
    ] = None,
    target: Annotated[
        Path | None, Argument(metavar="TARGET", help="A program, or a folder of candidates.")
    ] = None,
    base: Annotated[
        str | None, Option(metavar="REV", help="Compare the working tree with this git revision.")
    ] = None,
    write_tests: Annotated[
        Path | None, options.file("With --base, write each difference as a pytest test.")
    ] = None,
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
    and exits 1 if any does. With --base, it compares every function that has changed since a git revision.
    """
    if task["stdin"] and domain:
        raise UsageError("--domain is for functions.")
    if base is None and (target is None or write_tests):
        raise UsageError(
            "--write-tests needs --base." if write_tests else "Give REFERENCE.py and TARGET, or --base REV."
        )
    if base is not None and (target or (reference and task["project"])):
        raise UsageError("--base takes one folder at most: the project's.")
    result: DiffResult | ChangesResult
    task = {**task, "domain": domain, "max_inputs": max_inputs}
    with session(running, reports, Guarding(context.params)) as behavsel:
        if base is None:
            assert reference and target
            result = behavsel.diff(reference, target, **task)
            findings = result.record.findings
        else:
            task["project"] = reference or task["project"]
            result = behavsel.diff_base(base, write_tests=write_tests, **task)
            findings = [row.finding for row in result.record.rows]
    for hint in shared_trouble(([it.contrast.got] if it.contrast else [], 1) for it in findings):
        notify(hint)
    report(result, reports)
    if any(finding.verdict is not Verdict.NO_DIFFERENCE_FOUND for finding in findings):
        raise typer.Exit(1)
