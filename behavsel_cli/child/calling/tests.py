"""Runs a suite once for each call: against a program's replies, or beside the program."""

from __future__ import annotations

import json

from ..encoding.encode import to_json
from ..seeds import fix_seeds
from .caller import line_of
from .function import FunctionCaller
from .testing.replaying import Replay
from .testing.sharing import Recording, SharedRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

    from .caller import Write
    from .testing.run import Run


class SuiteCaller(FunctionCaller):
    def warm_up(self) -> None:
        """Nothing: the loop that it rehearses is not the one that runs here."""

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        try:
            self.load(code, steps)
        except BaseException as error:
            write(self.failure(error, self.take_printed(), loading=True))
            return
        for position in range(start, stop):
            steps[0] = 2 * position + 2
            method, *args = self.calls[position]
            fix_seeds(self.seed)
            write(line_of(to_json(json.dumps(getattr(self, method)(*args)))))

    def replay(self, suite: Any, only: Any, plan: Any, replies: Any) -> dict[str, Any]:
        run = Replay(suite, self.entry or "", only, plan, replies)
        run.run()
        is_done = not run.guessing and not any(type(it) is int for it in run.verdicts.values())
        found: dict[str, Any] = {"guessing": sorted(run.guessing), "shared": run.shared, "unsure": run.unsure}
        found |= {"answered": run.answered, "wavers": run.wavers}
        return {**_report(run), **found, "plan": [] if is_done else run.plan}

    def share(self, suite: Any, only: Any, seconds: float) -> dict[str, Any]:
        run = SharedRun(suite, only, self, seconds)
        run.run()
        return _report(run)

    def record(self, suite: Any, targets: list[str], most: int, seconds: float) -> dict[str, Any]:
        run = Recording(suite, None, self, seconds)
        run.record(targets, most)
        return {**_report(run), "calls": run.calls, "uncopyable": run.uncopyable}


def _report(run: Run) -> dict[str, Any]:
    return {"verdicts": run.verdicts, "skipped": run.skipped, "fault": run.fault}


CALLER = SuiteCaller
