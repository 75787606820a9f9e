"""What is to be generated, and what trying a program found."""

from dataclasses import dataclass
from pathlib import Path
from typing import NamedTuple

from behavsel_cli.model.outcomes import Row


@dataclass(frozen=True)
class Plan:
    prompt: str
    output: Path
    runs: int
    parallel: int
    fix_attempts: int
    feedback_rounds: int
    final_touch: bool
    entry: str | None  # None: whole scripts.


class Draft(NamedTuple):
    run: str  # Its name, which decides the chance that a script draws.
    code: str


@dataclass(frozen=True)
class Trial:
    works: bool
    summary: str  # A few words, for the user.
    account: str  # The result or the traceback, for the model.
    outcomes: Row


class NoReplyError(Exception):
    """One run's request got no usable reply. The other runs go on."""
