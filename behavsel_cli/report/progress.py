"""A progress bar on standard error that appears only on a terminal, and only once a run is long."""

import sys
import threading
from typing import TYPE_CHECKING, Self

if TYPE_CHECKING:
    from rich.progress import Progress

_PATIENCE = 0.7


class ProgressBar:
    def __init__(self, unit: str) -> None:
        self._unit = unit
        self._state = (0, 0)
        self._bar: Progress | None = None
        self._timer: threading.Timer | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.hide()

    def update(self, finished: int, total: int) -> None:
        self._state = (finished, total)
        if self._bar:
            self._bar.update(self._task, completed=finished, total=total)
        elif self._timer is None and sys.stderr.isatty():
            self._timer = threading.Timer(_PATIENCE, self._show)
            self._timer.daemon = True
            self._timer.start()

    def _show(self) -> None:
        from rich import progress

        from behavsel_cli.report.terminal import console

        columns = (
            progress.BarColumn(),
            progress.MofNCompleteColumn(),
            self._unit,
            progress.TimeRemainingColumn(),
        )
        bar = progress.Progress(*columns, console=console(stderr=True), transient=True, redirect_stdout=False)
        self._task = bar.add_task("", completed=self._state[0], total=self._state[1])
        bar.start()
        self._bar = bar

    def hide(self) -> None:
        """Clears the bar. A later update may bring it back."""
        if self._timer:
            self._timer.cancel()
            self._timer.join()
        if self._bar:
            self._bar.stop()
        self._bar = self._timer = None
