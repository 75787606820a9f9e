"""What `diff --base` returns."""

from typing import TYPE_CHECKING

from behavsel_cli.features.changes.records import Changes
from behavsel_cli.features.diff.result import BoundaryFields, FindingFields
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Result

if TYPE_CHECKING:
    from rich.console import Console


class ChangeFields(FindingFields):
    entry: str
    lines_not_run: list[int]


class ChangesResult(Result[Changes]):
    entry: str | None
    reference: str
    candidates: list[ChangeFields]
    boundary: BoundaryFields

    def document(self) -> Document:
        from behavsel_cli.features.changes.report import changes_document

        return changes_document(self.record)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.changes.report import show_changes

        show_changes(self.record, out)

    def junit(self) -> str:
        from behavsel_cli.features.changes.report import changes_xml

        return changes_xml(self.record)
