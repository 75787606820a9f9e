"""What `batch` returns."""

from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from behavsel_cli.features.many.records import Status, TaskId
from behavsel_cli.features.many.running import TaskResults
from behavsel_cli.features.many.summary import ManyResult, tally
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.result import Fields

_DIGITS = 9  # Of the mean agreement, so that a sum's rounding can't trip --min-agreement.


class PickFields(Fields):
    task_id: TaskId
    selected: list[int]
    status: str
    agreement: float
    clusters: list[list[int]]
    passed_examples: list[int]
    message: str
    programs: int
    inputs: int
    examples: int
    outcomes: dict[str, int]
    missing_packages: dict[str, int]
    isolation: str | None
    digest: str
    path: str | None
    solution: str


class BatchResult(ManyResult):
    outcomes: dict[str, int]

    def __init__(self, results: TaskResults) -> None:
        self.programs, agreement = 0, 0.0
        self._calls, missing, self._isolations = Counter[str](), Counter[str](), set()
        for finished in results:
            [line] = finished.lines
            self.programs += line["programs"]
            agreement += line["agreement"]
            self._calls.update(line["outcomes"])
            missing.update(line.get("missing_packages"))
            self._isolations.add(line["isolation"])
        sampled = len(results.names) - results.statuses[Status.NO_SAMPLES]
        self.agreement = round(agreement / max(sampled, 1), _DIGITS)
        super().__init__(results, missing)

    @cached_property
    def picks(self) -> list[PickFields]:
        return self.lines(PickFields)

    def document(self) -> Document:
        fields = {
            "programs": self.programs,
            "agreement": self.agreement,
            "outcomes": {kind: self._calls[kind] for kind in Kind},
        }
        return document(min(self._isolations - {None}, default=None), self.shared_fields() | fields)

    def own_rows(self) -> Iterator[tuple[str, str]]:
        yield "Programs", f"{self.programs:,}"
        yield "Agreement", f"{self.agreement:.1%} on average"
        yield "Outcomes", tally(self._calls) or "nothing ran"
