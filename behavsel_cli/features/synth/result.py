"""What `synth` returns."""

from typing import TYPE_CHECKING, Any

from behavsel_cli.features.synth.records import Synthesis
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Result

if TYPE_CHECKING:
    from rich.console import Console


class CounterexampleFields(Fields):
    input: str
    expected: str
    got: str
    from_spec: bool


class RoundFields(Fields):
    round: int
    engine: str
    holes: list[Any]
    counterexample: CounterexampleFields | None


class DomainFields(Fields):
    compared: int
    skipped: int
    exhaustive: bool
    size: int


class SpecFields(Fields):
    verdict: str
    input: str | None


class SynthResult(Result[Synthesis]):
    status: str
    reason: str
    entry: str
    holes: list[Any] | None
    program: str | None
    smallest: bool | None
    counterexamples: list[CounterexampleFields]
    boundary: DomainFields
    spec: SpecFields | None
    trace: list[RoundFields]
    nearby: int
    fills: int
    fills_tried: int
    search_seconds: float
    seconds: float

    def document(self) -> Document:
        from behavsel_cli.features.synth.report import synthesis_document

        return synthesis_document(self.record)

    def show(self, out: "Console") -> None:
        from behavsel_cli.features.synth.report import show_synthesis

        show_synthesis(self.record, out)
