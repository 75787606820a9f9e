"""Writes the files that --html and --junit ask for. Their code is imported only then."""

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from behavsel_cli.cli import options
from behavsel_cli.errors import UsageError
from behavsel_cli.files import write_atomically
from behavsel_cli.model.results import Selection

if TYPE_CHECKING:
    from behavsel_cli.model.consistency import Consistency
    from behavsel_cli.model.differences import Differences


@dataclass(frozen=True)
class Reports:
    html: Path | None
    junit: Path | None

    def write_selection(self, selection: Selection, min_agreement: float, picking: bool) -> None:
        if self.html:
            from behavsel_cli.report.html.selection import selection_page

            write_atomically(self.html, selection_page(selection, picking))
        if self.junit:
            from behavsel_cli.report.junit import selection_xml

            write_atomically(self.junit, selection_xml(selection, min_agreement))

    def write_differences(self, result: "Differences") -> None:
        if self.html:
            from behavsel_cli.report.html.differences import differences_page

            write_atomically(self.html, differences_page(result))
        if self.junit:
            from behavsel_cli.report.junit import differences_xml

            write_atomically(self.junit, differences_xml(result))

    def write_consistency(self, result: "Consistency", min_agreement: float, unfinished: str = "") -> None:
        if self.html:
            from behavsel_cli.report.html.consistency import consistency_page

            write_atomically(self.html, consistency_page(result, unfinished))
        if self.junit:
            from behavsel_cli.report.junit import consistency_xml

            write_atomically(self.junit, consistency_xml(result, min_agreement, unfinished))


def report_options(html: options.Html = None, junit: options.Junit = None) -> Reports:
    """Checked before anything runs. A forgotten FILE makes the option take the next argument."""
    for option, path, example in (("--html", html, "report.html"), ("--junit", junit, "report.xml")):
        if path and (path.is_dir() or path.suffix == ".py"):
            what = "a folder" if path.is_dir() else "a Python file"
            raise UsageError(f"{option} {path}: that is {what}. Name the file to write, such as {example}.")
    if html and junit and html.resolve() == junit.resolve():
        raise UsageError(f"--html and --junit both name {html}. Give each its own file.")
    return Reports(html, junit)
