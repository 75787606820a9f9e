"""What `score` returns for one task."""

from typing import TYPE_CHECKING

from behavsel_cli.features.score.scoring import Scores
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.result import Fields, Result

if TYPE_CHECKING:
    from rich.console import Console

SHARED_PROCESS = "test code ran in the program's own process, which could tamper with it."


class VerdictFields(Fields):
    index: int
    passed: bool
    tests: int
    tests_passed: int
    failure: str | None
    shared_process: bool


class ScoreResult(Result[Scores]):
    entry: str | None
    shared_process: bool
    samples: list[VerdictFields]

    @property
    def passed(self) -> list[bool]:
        return [verdict.passed for verdict in self.record.verdicts]

    def document(self) -> Document:
        scores = self.record
        fields = {
            "entry": scores.entry,
            "passed": self.passed,
            "shared_process": any(verdict.shared_process for verdict in scores.verdicts),
            "samples": [
                {name: getattr(it, name) for name in VerdictFields.__annotations__} for it in scores.verdicts
            ],
        }
        return document(scores.isolation, fields)

    def show(self, out: "Console") -> None:
        from behavsel_cli.report.terminal import new_table, text

        table = new_table()
        for heading in ("Sample", "Tests passed", "First failure"):
            table.add_column(heading)
        for it in self.record.verdicts:
            table.add_row(str(it.index), f"{it.tests_passed} of {it.tests}", text(it.failure or ""))
        out.print(table)
        out.print(f"Passed: {sum(self.passed):,} of {len(self.passed):,}.")
        if shared := sum(verdict.shared_process for verdict in self.record.verdicts):
            out.print(f"For {counted(shared, 'program')}, {SHARED_PROCESS}")
