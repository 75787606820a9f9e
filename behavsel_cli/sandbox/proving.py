"""Decides which copy of a program an attempt runs next, so that an endless loop need not be waited for."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from enum import Enum, auto
from types import CodeType

from behavsel_cli.sandbox.setup import GLANCE


class Stage(Enum):
    UNTRIED = auto()  # The program itself, until a call is slow.
    WATCHED = auto()  # The copy that watches its loops.
    PLAIN = auto()  # The program itself, for all the time that it is allowed.


@dataclass
class Prover:
    """Only the program itself is ever judged to be too slow, since watching costs time."""

    stage: Stage = Stage.PLAIN
    watched: Callable[[], CodeType | None] = lambda: None
    patient: bool = True  # Whether a call that runs out of time is a Timeout, and not just unknown.

    @property
    def code(self) -> CodeType | None:
        return self.watched() if self.stage is Stage.WATCHED else None

    @property
    def limit(self) -> float:
        return GLANCE if self.patient and self.stage is not Stage.PLAIN else math.inf

    def tries_again(self) -> bool:
        """Hears that a call ran out of time, and says whether to make it once more."""
        before, can_watch = self.stage, self.watched() is not None
        if before is Stage.WATCHED:
            self.stage = Stage.PLAIN if self.patient else before
            return self.patient
        self.stage = Stage.WATCHED if can_watch else Stage.PLAIN
        return before is Stage.UNTRIED and (can_watch or self.patient)
