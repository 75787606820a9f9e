"""Prints a result, and writes the reports that were asked for."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import typer

from behavsel_cli.api.behavsel import Behavsel
from behavsel_cli.cli.groups import Values
from behavsel_cli.errors import UsageError
from behavsel_cli.files import write_atomically
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.result import Result
from behavsel_cli.report.text import notify, shortfall_text
from behavsel_cli.sandbox.memo import Memo
from behavsel_cli.tasks.task import Observer


class Terminal(Observer):
    def __init__(self) -> None:
        self.bar = ProgressBar("programs")

    def progress(self, finished: int, total: int) -> None:
        self.bar.update(finished, total)

    def notice(self, message: str) -> None:
        self.bar.hide()
        notify(message)


@contextmanager
def session(
    running: Values, reports: Values, terminal: Terminal | None = None, memo: Memo | None = None
) -> Iterator[Behavsel]:
    _check_reports(reports.get("html"), reports.get("junit"))
    terminal = terminal or Terminal()
    with terminal.bar, Behavsel(**running, observer=terminal, memo=memo) as behavsel:
        yield behavsel


def _check_reports(html: Path | None, junit: Path | None) -> None:
    """Before anything runs. A forgotten FILE makes the option take the next argument."""
    for option, path, example in (("--html", html, "report.html"), ("--junit", junit, "report.xml")):
        if path and (path.is_dir() or path.suffix == ".py"):
            what = "a folder" if path.is_dir() else "a Python file"
            raise UsageError(f"{option} {path}: that is {what}. Name the file to write, such as {example}.")
    if html and junit and html.resolve() == junit.resolve():
        raise UsageError(f"--html and --junit both name {html}. Give each its own file.")


def report(result: Result[Any], reports: Values, stderr: bool = False) -> None:
    if path := reports.get("html"):
        write_atomically(path, result.html())
    if path := reports.get("junit"):
        write_atomically(path, result.junit())
    if reports["json"]:
        print(result.to_json())
    else:
        from behavsel_cli.report.terminal import console

        result.show(console(stderr))


def check_agreement(agreement: float, minimum: float) -> None:
    if shortfall := shortfall_text(agreement, minimum):
        notify(shortfall)
        raise typer.Exit(1)
