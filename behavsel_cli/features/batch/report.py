"""A batch's progress and closing summary, as plain text: logs are where most of them are read."""

import sys
import time
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from textwrap import fill

from behavsel_cli.features.batch.records import Pick, Status, Summary
from behavsel_cli.model.outcomes import Kind
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import notify, safe

_FIRST_LOG_SECONDS, _LONGEST_LOG_SECONDS = 2.0, 30.0
_MOST_PROBLEMS_SHOWN = 10
_LABEL_WIDTH = 11


class BatchProgress:
    """A bar on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        self._bar = ProgressBar("tasks")
        self._created = self._began = time.monotonic()
        self._reused = self._done = self._total = self._problems = 0
        self._next_log = _FIRST_LOG_SECONDS

    @property
    def seconds(self) -> float:
        return time.monotonic() - self._created

    def begin(self, reused: int, total: int) -> None:
        self._reused = self._done = reused
        self._total, self._began = total, time.monotonic()
        if reused:
            notify(f"Continuing: the output already has {reused:,} of {counted(total, 'task')}.")

    def finished(self, pick: Pick) -> None:
        self._done += 1
        if pick.status in (Status.INVALID, Status.FAULT):
            self._problems += 1
            if self._problems <= _MOST_PROBLEMS_SHOWN:
                self.notice(safe(f"{pick.task_id} ({pick.status}): {pick.message}"))
            elif self._problems == _MOST_PROBLEMS_SHOWN + 1:
                self.notice("More tasks have problems: see `message` in the output.")
        self._bar.update(self._done, self._total)
        spent = time.monotonic() - self._began
        if spent >= self._next_log and self._done < self._total and not sys.stderr.isatty():
            self._next_log = spent + min(spent, _LONGEST_LOG_SECONDS)
            left = spent / (self._done - self._reused) * (self._total - self._done)
            notify(f"{self._done:,} of {self._total:,} tasks, about {_duration(left)} left")

    def notice(self, message: str) -> None:
        self._bar.hide()
        notify(message)

    def close(self) -> None:
        self._bar.hide()


def _duration(seconds: float) -> str:
    if seconds < 100:
        return f"{seconds:.1f} s" if seconds < 10 else f"{seconds:.0f} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def summary_text(summary: Summary, output: Path, seconds: float) -> str:
    indent = " " * _LABEL_WIDTH
    lines = (
        fill(content, 80, initial_indent=name.ljust(_LABEL_WIDTH), subsequent_indent=indent)
        for name, content in _rows(summary, seconds)
    )
    table = "\n".join(lines).replace("\N{NO-BREAK SPACE}", " ")
    return f"{table}\n{'Output':{_LABEL_WIDTH}}{safe(str(output))}"


def _rows(summary: Summary, seconds: float) -> Iterator[tuple[str, str]]:
    yield "Tasks", f"{summary.tasks:,} ({_tally(summary.statuses)})"
    yield "Programs", f"{summary.programs:,}"
    yield "Agreement", f"{summary.agreement:.1%} on average"
    yield "Outcomes", _tally(summary.outcomes) or "nothing ran"
    if summary.isolations:
        yield "Isolation", ", ".join(sorted(summary.isolations))
    reused = f", with {counted(summary.reused, 'task')} from an earlier run" * bool(summary.reused)
    yield "Time", _duration(seconds) + reused


def _tally(counts: Counter[Status] | Counter[str]) -> str:
    commonest = sorted(counts.items(), key=lambda pair: (-pair[1], pair[0]))
    return ", ".join(f"{count:,}\N{NO-BREAK SPACE}{safe(name)}" for name, count in commonest)


def summary_document(summary: Summary, output: Path, seconds: float) -> Document:
    fields = {
        "output": str(output),
        "tasks": summary.tasks,
        "reused": summary.reused,
        "programs": summary.programs,
        "agreement": summary.agreement,
        "statuses": {status: summary.statuses[status] for status in Status},
        "outcomes": {kind: summary.outcomes[kind] for kind in Kind},
        "seconds": round(seconds, 3),
    }
    return document(min(summary.isolations, default=None), fields)
