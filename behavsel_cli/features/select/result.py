"""What `cluster` and `select` return."""

from typing import TYPE_CHECKING

from behavsel_cli.features.select.records import Selection
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Result

if TYPE_CHECKING:
    from rich.console import Console


class CandidateFields(Fields):
    index: int
    path: str
    from_markdown: bool
    unstable: bool
    order_dependent: bool
    left_out: list[int]
    lent: list[str]


class ErrorFields(Fields):
    input: int
    error: str
    message: str
    line: int | None


class ClusterFields(Fields):
    members: list[int]
    signature: list[str]
    passes_examples: bool
    gives_value: bool
    finished: bool
    rank: int | None
    errors: list[ErrorFields]


class ClusterResult(Result[Selection]):
    entry: str | None
    inputs: list[str]
    generated: int
    candidates: list[CandidateFields]
    clusters: list[ClusterFields]
    _picking = False

    @property
    def agreement(self) -> float:
        return self.record.ranking.agreement

    def document(self) -> Document:
        from behavsel_cli.features.select.document import selection_document

        return selection_document(self.record, self._picking)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.select.report import show_clusters

        show_clusters(self.record, self._picking, out)

    def html(self) -> str:
        from behavsel_cli.features.select.page import selection_page

        return selection_page(self.record, self._picking)


class SelectResult(ClusterResult):
    reason: str | None
    _picking = True

    @property
    def selected(self) -> list[int]:
        return list(self.record.selected)

    @property
    def solution(self) -> str | None:
        """The first pick, as a program that runs alone."""
        return self.record.solution(self.selected[0]) if self.selected else None

    def junit(self) -> str:
        from behavsel_cli.features.select.junit import selection_xml

        return selection_xml(self.record, self.record.min_agreement)
