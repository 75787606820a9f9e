"""Programs, and what they are run with."""

import warnings
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from types import CodeType

from behavsel_cli.child.protocol import PROGRAM_FILE

Files = tuple[tuple[str, bytes], ...]  # Each file's relative path and content.


@dataclass(frozen=True, eq=False)
class Program:
    """Source text. Compared by identity, so that candidates with one text can share one compilation."""

    source: str
    unreadable: str = ""  # Why the file could not be turned into text; such a program fails to load.
    files: Files = ()  # What it can import and read, and other programs cannot.

    @cached_property
    def compiled(self) -> CodeType | Exception:
        """Under this interpreter, and never executed here."""
        try:
            with warnings.catch_warnings(action="ignore"):
                return compile(self.source, PROGRAM_FILE, "exec", dont_inherit=True, optimize=0)
        except (SyntaxError, ValueError, OverflowError, RecursionError, MemoryError) as error:
            return error.with_traceback(None)

    @property
    def code(self) -> CodeType | None:
        return self.compiled if isinstance(self.compiled, CodeType) and not self.unreadable else None


@dataclass(frozen=True)
class Candidate:
    index: int
    path: str  # As the user would type it; a sample of a batch has a label instead.
    program: Program
    from_markdown: bool = False


class Isolation(StrEnum):
    AUTO = "auto"
    LANDLOCK = "landlock"
    BUBBLEWRAP = "bubblewrap"
    NONE = "none"


@dataclass(frozen=True)
class RunSettings:
    timeout: float | None = None  # Seconds of CPU for one call. None: what suits the kind of call.
    memory: int | None = None
    jobs: int | None = None  # None: every usable core.
    seed: int = 0
    python: str | None = None
    isolation: Isolation = Isolation.AUTO
    full_timeouts: bool = False  # Give every call its full time, whether or not that can matter.
