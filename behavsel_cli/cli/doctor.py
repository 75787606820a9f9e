import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.reports import report, session
from behavsel_cli.errors import NoIsolationError

EXAMPLE = "behavsel doctor"


@with_groups(
    "html junit timeout full_timeouts memory jobs seed",
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(*, reports: Values, running: Values) -> None:
    """Try the sandbox, and say what works here."""
    with session(running, reports) as behavsel:
        result = behavsel.doctor()
    report(result, reports)
    if not result.isolation or any(result.packages.values()):
        raise typer.Exit(NoIsolationError.exit_code)
