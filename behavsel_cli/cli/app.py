"""Finds the command, and turns every failure into a message and an exit code."""

import errno
import os
import sys
from collections.abc import Callable
from functools import wraps
from importlib import import_module
from typing import Annotated

import typer

from behavsel_cli.cli.groups import GroupedCommand
from behavsel_cli.errors import BehavselError
from behavsel_cli.report.text import notify
from behavsel_cli.version import __version__

COMMANDS = (
    "cluster",
    "select",
    "show",
    "batch",
    "score",
    "diff",
    "synth",
    "fit",
    "consistency",
    "generate",
    "doctor",
)
_CLOSED_OUTPUT = 141  # What a shell reports for a program that SIGPIPE ended.
_WRONG_PATH = (
    errno.ENOENT,
    errno.EISDIR,
    errno.ENOTDIR,
    errno.EACCES,
    errno.EROFS,
    errno.EEXIST,
    errno.ENAMETOOLONG,
)


def _print_version(wanted: bool) -> None:
    if wanted:
        print(f"behavsel {__version__}")
        raise typer.Exit


def _root(
    context: typer.Context,
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Print the version.")
    ] = False,
) -> None:
    """Run model-written programs in a sandbox, group those that behave alike, and pick from the groups."""
    if context.invoked_subcommand == "cluster" and not {"-h", "--help"} & set(sys.argv):
        from behavsel_cli.features.select import saved

        # Before the options are read, so that no failure leaves an older run for `select` to pick up.
        saved.forget("cluster", "select")


def build_app(wanted: list[str]) -> typer.Typer:
    """Loads only the command that was asked for: building them all would slow every start."""
    app = typer.Typer(
        no_args_is_help=True,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"]},
        epilog=_example("behavsel cluster sample_candidates && behavsel select --budget 2"),
    )
    app.callback()(_root)
    asked = [name for name in COMMANDS if name in wanted]
    for name in asked if asked or wanted == ["--version"] else COMMANDS:
        module = import_module(f"behavsel_cli.cli.{name}")
        app.command(name, cls=GroupedCommand, epilog=_example(module.EXAMPLE))(_guarded(module.command))
    return app


def _example(line: str) -> str:
    return f"\b\nExample: {line}"  # The mark keeps the line whole, so that it can be pasted.


def _guarded(command: Callable[..., None]) -> Callable[..., None]:
    @wraps(command)
    def guarded(**options: object) -> None:
        try:
            command(**options)
        except BrokenPipeError:
            _discard_output()
            raise typer.Exit(_CLOSED_OUTPUT) from None  # Typer would give 1, which means "the answer is no".

    return guarded


def _discard_output() -> None:
    """Or Python would fail to flush it again as it exits."""
    os.close(1)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)


def run() -> int:
    try:
        try:
            build_app(sys.argv[1:2])(prog_name="behavsel")
        finally:
            sys.stdout.flush()
    except BehavselError as error:
        from behavsel_cli.report.hints import demos_advice

        notify("\n".join([f"Error: {error}", *demos_advice(str(error))]))
        return error.exit_code
    except OSError as error:
        _discard_output()
        if error.errno == errno.EPIPE:
            return _CLOSED_OUTPUT
        place = f"{error.filename}: " if error.filename else ""
        advice = ". Raise `ulimit -n`, or lower --jobs." if error.errno == errno.EMFILE else ""
        notify(f"Error: {place}{error.strerror or error}{advice}")
        return 2 if error.errno in _WRONG_PATH else 3
    except Exception as error:
        if os.environ.get("BEHAVSEL_TRACEBACK"):
            sys.excepthook(type(error), error, error.__traceback__)
        notify(f"Error: behavsel itself failed with {error!r}. Set BEHAVSEL_TRACEBACK=1 to see where.")
        return 3
    return 0
