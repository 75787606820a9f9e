"""Programs, and what they are run with."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import StrEnum
from functools import cached_property
from types import CodeType
from typing import NamedTuple

from behavsel_cli.model.compiling import compile_quietly
from behavsel_cli.model.outcomes import Frame, Outcome, Row

Files = tuple[tuple[str, bytes], ...]  # Each file's relative path and content.


@dataclass(frozen=True, eq=False)
class Program:
    """Source text. Compared by identity, so that candidates with one text can share one compilation."""

    source: str
    unreadable: str = ""  # Why the file could not be turned into text; such a program fails to load.
    files: Files = ()  # What it can import and read, and other programs cannot.
    # Where each line of the source is in the user's file, or 0 for one of ours. Empty if they are the same.
    lines: tuple[int, ...] = ()
    adapter: str = ""  # The end of the source, if that only converts arguments and results for our calls.
    demo: str = ""  # Lines that were left out. They never run, but their calls show what inputs are like.

    @cached_property
    def compiled(self) -> CodeType | SyntaxError:
        """Under this interpreter, and never executed here."""
        try:
            code: CodeType = compile_quietly(self.source)
        except SyntaxError as error:
            return error.with_traceback(None)
        return code

    @property
    def code(self) -> CodeType | None:
        return self.compiled if isinstance(self.compiled, CodeType) and not self.unreadable else None

    @property
    def standalone(self) -> str:
        """As the user would keep it."""
        return self.source.removesuffix(self.adapter)

    def line_in_file(self, line: int) -> int:
        return self.lines[min(line, len(self.lines)) - 1] if self.lines else line

    @property
    def as_in_file(self) -> str:
        """For showing beside line numbers: what runs of the user's file, each line in its place."""
        if not self.lines:
            return self.standalone
        placed = dict(zip(self.lines, self.source.split("\n"), strict=False))
        return "".join(placed.get(line, "") + "\n" for line in range(1, max(self.lines) + 1))

    def with_lines(self, kept: Sequence[int]) -> "Program":
        """Only these lines of the source."""
        texts = self.source.split("\n")
        source = "\n".join(texts[line - 1] for line in kept)
        source = source if self.adapter else source.rstrip() + "\n"
        return replace(self, source=source, lines=tuple(map(self.line_in_file, kept)))

    def renumbered(self, row: Row) -> Row:
        """The program's outcomes, with their errors at the lines of the user's file."""
        return list(map(self._renumbered, row)) if self.lines else row

    def _renumbered(self, outcome: Outcome) -> Outcome:
        if not (outcome.failure and outcome.failure.frames):
            return outcome
        frames = (Frame(self.line_in_file(line), function) for line, function in outcome.failure.frames)
        return replace(
            outcome, failure=replace(outcome.failure, frames=tuple(it for it in frames if it.line))
        )


class Completion(NamedTuple):
    """What a model wrote after a prompt."""

    prompt: str
    text: str


@dataclass(frozen=True)
class Candidate:
    index: int
    path: str  # As the user would type it; a sample of a batch has a label instead.
    program: Program
    from_markdown: bool = False  # Whether the program was taken out of a reply.
    lent: tuple[str, ...] = ()  # Names that it uses without importing them, as LeetCode allows.
    left_out: tuple[int, ...] = ()  # Lines of its file that kept it from loading, and do not run.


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
