"""What `consistency` returns."""

from typing import TYPE_CHECKING

from behavsel_cli.features.consistency.records import Consistency
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Page, Result

if TYPE_CHECKING:
    from rich.console import Console


class StepFields(Fields):
    path: str
    kind: str
    cluster: int | None
    error: str | None


class RunFields(Fields):
    name: str
    history: list[str]
    steps: list[StepFields]


class ResultClusterFields(Fields):
    members: list[str]
    result: str
    kind: str


class BarFields(Fields):
    low: float
    high: float
    count: int


class ConsistencyResult(Result[Consistency]):
    runs: list[RunFields]
    kinds: dict[str, int]
    clusters: list[ResultClusterFields]
    agreement: float
    at_least_wrong: int
    histogram: list[BarFields]
    caveat: str
    min_agreement = 0.0  # The gate that the JUnit report states.
    unfinished = ""  # Why `generate` stopped short, if it did.

    def document(self) -> Document:
        from behavsel_cli.features.consistency.report import consistency_document

        return consistency_document(self.record)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.consistency.report import show_consistency

        show_consistency(self.record, out)

    def summary(self) -> Page:
        """The agreement and the final results alone, for a notebook."""
        return Page(self._page("summary"))

    def history(self) -> Page:
        """Each run's steps alone, for a notebook."""
        return Page(self._page("history"))

    def html(self) -> str:
        return self._page("")

    def _page(self, only: str) -> str:
        from behavsel_cli.features.consistency.page import consistency_page

        return consistency_page(self.record, self.unfinished, only)

    def junit(self) -> str:
        from behavsel_cli.features.consistency.junit import consistency_xml

        return consistency_xml(self.record, self.min_agreement, self.unfinished)
