"""What the results of `batch` and of scoring a file share."""

import json
from collections import Counter
from collections.abc import Iterator, Mapping
from textwrap import fill
from typing import TYPE_CHECKING, Any, TypeVar

from behavsel_cli.features.many.records import Status
from behavsel_cli.features.many.running import TaskResults
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import Document
from behavsel_cli.report.result import Fields, Result
from behavsel_cli.report.text import safe

if TYPE_CHECKING:
    from rich.console import Console

_LABEL_WIDTH, _WIDTH = 11, 80
_MOST_PACKAGES_NAMED = 5
LineFields = TypeVar("LineFields", bound=Fields)


class ManyResult(Result[TaskResults]):
    output: str | None
    tasks: int
    reused: int
    statuses: dict[str, int]
    missing_packages: dict[str, int]
    seconds: float

    def __init__(self, results: TaskResults, missing: Counter[str]) -> None:
        if common := [it for it in missing.most_common(_MOST_PACKAGES_NAMED) if it[1] > 1]:
            named = ", ".join(f"`{name}` in {counted(count, 'program')}" for name, count in common)
            results.notice(
                f"Missing: {named}. Install it, or give --python with an interpreter that has it; "
                "then run again with --overwrite."
            )
        super().__init__(results, results.notices)
        self._missing = missing

    def shared_fields(self) -> Document:
        results, statuses = self.record, self.record.statuses
        return {
            "output": results.output and str(results.output),
            "tasks": len(results.names),
            "reused": results.reused,
            "statuses": {status: statuses[status] for status in Status},
            "missing_packages": dict(self._missing.most_common()),
            "seconds": round(results.seconds, 3),
        }

    def lines(self, kind: type[LineFields]) -> list[LineFields]:
        """The output's lines for the tasks that were asked for."""
        return [kind(line) for finished in self.record for line in json.loads(json.dumps(finished.lines))]

    def own_rows(self) -> Iterator[tuple[str, str]]:
        raise NotImplementedError

    def text(self) -> str:
        """Plain, since logs are where most summaries are read."""
        results = self.record
        rows = [("Tasks", f"{len(results.names):,} ({tally(results.statuses)})"), *self.own_rows()]
        if self.isolation:
            rows.append(("Isolation", self.isolation))
        reused = f", with {counted(results.reused, 'task')} from an earlier run" if results.reused else ""
        rows.append(("Time", duration_text(results.seconds) + reused))
        indent = " " * _LABEL_WIDTH
        lines = [
            fill(content, _WIDTH, initial_indent=name.ljust(_LABEL_WIDTH), subsequent_indent=indent)
            for name, content in rows
        ]
        if results.output:
            lines.append(f"{'Output':{_LABEL_WIDTH}}{safe(str(results.output))}")
        return "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")

    def show(self, out: "Console") -> None:
        out.print(self.text())


def tally(counts: Mapping[Any, int]) -> str:
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return ", ".join(f"{count:,}\N{NO-BREAK SPACE}{safe(name)}" for name, count in commonest)


def duration_text(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"
