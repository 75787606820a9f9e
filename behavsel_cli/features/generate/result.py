"""What `generate` returns: how far its scripts agree, or the files of its functions."""

from typing import TYPE_CHECKING

from behavsel_cli.features.consistency.result import ConsistencyResult
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Result
from behavsel_cli.report.text import safe

if TYPE_CHECKING:
    from rich.console import Console


class SolutionsResult(Result[Document]):
    entry: str
    solutions: list[str]
    unfinished = ""

    def document(self) -> Document:
        return self.record

    def show(self, out: "Console") -> None:
        out.print(*map(safe, self.solutions), sep="\n", soft_wrap=True)


GenerateResult = ConsistencyResult | SolutionsResult
