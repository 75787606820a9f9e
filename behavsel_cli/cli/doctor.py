import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.errors import NoIsolationError
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.report.health import health_document, show_health
from behavsel_cli.workflows.doctor import examine

EXAMPLE = "behavsel doctor"


@with_groups(settings=options.run_options, without=("timeout", "full_timeouts", "memory", "jobs", "seed"))
def command(*, json: options.Json = False, settings: RunSettings) -> None:
    """Try the sandbox, and say which isolation and extras work."""
    health = examine(settings)
    if json:
        print(health_document(health))
    else:
        show_health(health)
    if not health.isolation:
        raise typer.Exit(NoIsolationError.exit_code)
