"""What a call did."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Any, NamedTuple

from behavsel_cli.model.values import render


class Kind(StrEnum):
    VALUE = "value"
    ERROR = "error"
    TIMEOUT = "timeout"
    CRASH = "crash"
    EXIT = "exit"
    MEMORY = "out_of_memory"
    LOAD = "load_failure"
    UNKNOWN = "unknown"  # Cut short under a reduced limit: evidence of nothing.


class Frame(NamedTuple):
    """One of the program's own stack frames."""

    line: int
    function: str


@dataclass(frozen=True)
class Failure:
    names: tuple[str, ...]  # The exception's class, then its bases.
    message: str = ""
    frames: tuple[Frame, ...] = ()  # Outermost first.
    deliberate: bool = False  # A `raise` statement of the program's own, and not a slip or a failed assert.

    @property
    def summary(self) -> str:
        return f"{self.names[0]}: {self.message}" if self.message else self.names[0]

    @property
    def line(self) -> int | None:
        return self.frames[-1].line if self.frames else None


@dataclass(slots=True, eq=False)
class Outcome:
    """Never changed once made. Equal reports share one object, and `behaviour` judges sameness.

    It is not frozen because a run makes up to millions, and frozen records are slow to build.
    """

    kind: Kind
    value: Any = None
    failure: Failure | None = None  # Set for every kind but VALUE.
    printed: str = ""  # Kept when the call returned None, or when details were asked for.
    changed_args: Any = None  # The arguments afterwards, if it changed them. Kept as `printed` is.
    shared: bool = False  # A test's verdict, reached in the same process as the program.

    @classmethod
    def failed(cls, kind: Kind, name: str, message: str = "", frames: tuple[Frame, ...] = ()) -> "Outcome":
        return cls(kind, failure=Failure((name,), message, frames))

    def text(self, limit: int | None = None) -> str:
        """The value's repr, or `error:` and a class name."""
        return f"error:{self.failure.names[0]}" if self.failure else render(self.value, limit)


Row = list[Outcome]  # One program's outcomes, in input order.
UNKNOWN = Outcome.failed(Kind.UNKNOWN, "Unknown", "not waited for, since it could not change the result")
