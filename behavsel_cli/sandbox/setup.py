"""All that the sandbox knows of a kind of call, and of the time that a run may take."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, ClassVar

from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Files


@dataclass(frozen=True)
class Setup:
    """How programs are called, and what they can see besides the installed packages."""

    caller: ClassVar[str]  # The module of `child.calling` that makes the calls.
    timeout: ClassVar[float] = 2.0  # Unless the user says otherwise.
    memory: ClassVar[int] = 2 << 30
    process_per_call: ClassVar[bool] = False
    needs_source: ClassVar[bool] = False  # Bytecode will not do, so only equal texts run as one.
    prints_result: ClassVar[bool] = False  # A clean exit is a value: what it printed.

    entry: str | None = None  # A top-level name, a method of `Solution`, or `Class.method`.
    prelude: str = ""  # Source that runs first; its names are visible to every program.
    own_source: str = ""  # The user's code that the caller loads once, such as a driver.
    helpers: Files = ()
    data: tuple[Path, ...] = ()  # Folders that are readable under their own names.
    # What the calls need, such as NumPy for an array. Another set needs no new server.
    libraries: frozenset[str] = field(default=frozenset(), compare=False, repr=False)

    def message(self, call: Any) -> bytes:
        """The call, as the caller takes it."""
        raise NotImplementedError

    def allows_sharing(self, calls: Sequence[Any]) -> bool:
        """Whether harmless programs may make these calls in one child. The caller needs `run_in_turn`."""
        return False


@dataclass(frozen=True)
class Patience:
    """How long a run waits. A call that is not waited for in full is unknown, which is no answer."""

    brief: float | None = None  # Seconds for a call.
    most_waits: int | None = None  # After this many calls that ran out of time, the rest are NOT_RUN.
    stretches: bool = True  # Whether `brief` grows for a program that needs it.


FULL = Patience()
UNTIL_A_TIMEOUT = Patience(most_waits=1)  # Where one settles the matter, such as a verdict or a difference.
GLANCE = 0.03  # Seconds. Nearly every call that ends at all does so well within this.
MOST_SLOW_CALLS = 8  # Longer than a glance, that a program is waited for on generated and guessed inputs.
ENDLESS = Outcome.failed(Kind.TIMEOUT, "Timeout", "it is in a loop that never ends")
NOT_RUN = Outcome.failed(Kind.UNKNOWN, "Unknown", "not run, since it could not change the result")
