"""What the commands for many tasks share: options, progress and the closing summary."""

import logging
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from behavsel_cli.api.behavsel import Behavsel
from behavsel_cli.cli.groups import Values
from behavsel_cli.cli.reports import Terminal, session
from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.files import own_descriptor
from behavsel_cli.model.values import counted
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import notify

if TYPE_CHECKING:
    from behavsel_cli.features.many.summary import ManyResult

_FIRST_LOG_SECONDS, _LONGEST_LOG_SECONDS = 2.0, 30.0  # The gap between lines doubles from one to the other.

Samples = Annotated[
    Path,
    Argument(
        metavar="SAMPLES", help="JSON Lines, a JSON array, Parquet, - for standard input, or task folders."
    ),
]


class Many:
    """Tasks"""

    tasks: Annotated[
        Path | None, Option(metavar="FILE", help="A row for each task. Default: what the samples' rows say.")
    ] = None
    field: Annotated[
        list[str] | None,
        Option(metavar="OURS=THEIRS", help="Where the files keep a field, as in solution=code. Repeatable."),
    ] = None
    only: Annotated[
        list[str] | None, Option(metavar="ID", help="Run just this task, or a pattern's. Repeatable.")
    ] = None
    update: Annotated[
        bool, Option("--update", help="Redo lines made from other samples or options; keep the rest.")
    ] = False
    overwrite: Annotated[bool, Option("--overwrite", help="Replace the output, whatever it holds.")] = False
    scheduler: Annotated[
        str | None, Option(metavar="ADDRESS", help="Run the tasks on this Dask cluster.")
    ] = None


class _TaskProgress(Terminal):
    """A bar on a terminal; elsewhere a line now and then."""

    def __init__(self) -> None:
        self.bar = ProgressBar("tasks")
        self._start: tuple[float, int] | None = None
        self._next_log = _FIRST_LOG_SECONDS

    def progress(self, finished: int, total: int) -> None:
        from behavsel_cli.features.many.summary import duration_text

        if self._start is None:  # No bar yet: its thread must not be running when the workers are forked.
            self._start = time.monotonic(), finished
            return
        super().progress(finished, total)
        began, reused = self._start
        spent = time.monotonic() - began
        if spent >= self._next_log and finished < total and not sys.stderr.isatty():
            self._next_log = spent + min(spent, _LONGEST_LOG_SECONDS)
            left = spent / (finished - reused) * (total - finished)
            notify(f"{finished:,} of {total:,} tasks, about {duration_text(left)} left")


@contextmanager
def many_session(running: Values, many: Values) -> Iterator[Behavsel]:
    if many["scheduler"]:
        logging.disable()  # Dask logs tracebacks for what we explain.
    try:
        with session(running, {}, _TaskProgress()) as behavsel:
            yield behavsel
    except KeyboardInterrupt:
        change = " without --overwrite" if many["overwrite"] else ""
        notify(f"Interrupted. To continue, give the same command{change}.")
        raise


def _dash_as_stdout(path: Path | None) -> Path | None:
    return Path("/dev/stdout") if path == Path("-") else path


def output_option(help: str) -> Any:
    return Option(metavar="FILE", callback=_dash_as_stdout, help=help)


def conclude(result: "ManyResult", output: Path | None, reports: Values) -> None:
    from behavsel_cli.features.many.records import Status

    stream = sys.stderr if output and own_descriptor(output) == 1 else sys.stdout
    print(result.to_json() if reports["json"] else result.text(), file=stream)
    statuses = result.record.statuses
    if faults := statuses[Status.FAULT]:
        raise BehavselError(
            f"behavsel failed on {counted(faults, 'task')}. Run it again to retry just those."
        )
    if statuses[Status.INVALID] and not any(status.settled for status in statuses):
        raise UsageError("No task could be run, for the reasons above.")
