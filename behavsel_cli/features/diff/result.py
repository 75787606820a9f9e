"""What `diff` returns."""

from typing import TYPE_CHECKING

from behavsel_cli.features.diff.records import Differences
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Result

if TYPE_CHECKING:
    from rich.console import Console


class ContrastFields(Fields):
    input: str | None
    expected: str | None
    got: str | None
    where: str | None
    message: str | None
    line: int | None
    kind: str | None


class ProbeFields(ContrastFields):
    differs: bool


class FindingFields(ContrastFields):
    index: int
    path: str
    verdict: str
    compared: int
    note: str | None
    unusual: bool
    probes: list[ProbeFields]


class BoundaryFields(Fields):
    compared: int
    skipped: int
    exhaustive: bool


class DiffResult(Result[Differences]):
    entry: str | None
    reference: str
    candidates: list[FindingFields]
    boundary: BoundaryFields

    def document(self) -> Document:
        from behavsel_cli.features.diff.report import differences_document

        return differences_document(self.record)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.diff.report import show_differences

        show_differences(self.record, out)

    def html(self) -> str:
        from behavsel_cli.features.diff.page import differences_page

        return differences_page(self.record)

    def junit(self) -> str:
        from behavsel_cli.features.diff.junit import differences_xml

        return differences_xml(self.record)
