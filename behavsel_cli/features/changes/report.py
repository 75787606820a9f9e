"""What `diff --base` prints, and its JSON and JUnit reports."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from behavsel_cli.features.changes.records import Change, Changes
from behavsel_cli.features.diff.records import Verdict
from behavsel_cli.features.diff.report import differences_document, finding_lines, verdict_text
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import Document, document

if TYPE_CHECKING:
    from rich.console import Console

_STYLES = {Verdict.DIFFERS: "bold red", Verdict.INCONCLUSIVE: "yellow", Verdict.NO_DIFFERENCE_FOUND: "green"}


def changes_document(changes: Changes) -> Document:
    candidates = [
        differences_document(row.differences)["candidates"][0]
        | {"index": index, "entry": row.entry, "lines_not_run": row.lines_not_run}
        for index, row in enumerate(changes.rows)
    ]
    boundary = {
        "compared": sum(row.differences.compared for row in changes.rows),
        "skipped": sum(row.differences.skipped for row in changes.rows),
        "exhaustive": bool(changes.rows) and all(row.differences.exhaustive for row in changes.rows),
    }
    fields = {"entry": changes.entry, "reference": changes.base, "candidates": candidates}
    return document(changes.isolation, fields | {"boundary": boundary})


def _lines(row: Change) -> Iterator[str]:
    finding = row.finding
    gone = f" ({finding.note})" if finding.verdict is Verdict.DIFFERS and finding.note else ""
    yield f"{verdict_text(finding)}{gone}: {row.entry}"
    yield from (f"  {line}" for line in finding_lines(finding, row.differences.entry))
    if row.lines_not_run and finding.verdict is not Verdict.DIFFERS:
        numbers = ", ".join(map(str, row.lines_not_run))
        yield f"  Changed lines that never ran: {finding.candidate.path}:{numbers}"


def _summary(changes: Changes) -> str:
    if not changes.rows:
        return f"No function has changed since {changes.base}."
    compared = counted(sum(row.finding.compared for row in changes.rows), "input")
    return f"Compared {compared} with {changes.base}. Other inputs may still differ."


def show_changes(changes: Changes, out: "Console") -> None:
    from behavsel_cli.report.terminal import text

    for verdict, style in _STYLES.items():
        for row in changes.rows:
            if row.finding.verdict is verdict:
                for position, line in enumerate(_lines(row)):
                    out.print(text(line, "" if position else style), soft_wrap=True)
    out.print(text(_summary(changes)), soft_wrap=True)


def changes_xml(changes: Changes) -> str:
    from behavsel_cli.report.junit import Check, junit_xml

    checks = (
        Check(
            row.entry,
            "passed" if row.finding.verdict is Verdict.NO_DIFFERENCE_FOUND else "failure",
            list(_lines(row)),
            row.finding.candidate.path,
        )
        for row in changes.rows
    )
    return junit_xml("diff", changes.entry, changes.isolation, checks)
