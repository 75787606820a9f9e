"""Runs a generator that is a script: `python generator.py SEED`."""

from __future__ import annotations

import random  # noqa: F401  Loaded here, so that it is seeded even if the script never seeds it.
import sys

from .stdin import StdinCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType


class SeededCaller(StdinCaller):
    def make_ready(self, code: CodeType | str, start: int, pipe: int) -> None:
        super().make_ready(code, start, pipe)
        self.seed = int(self.calls[start])
        sys.argv[1:] = [str(self.seed)]


CALLER = SeededCaller
