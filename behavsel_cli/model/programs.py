"""Programs, and what they are run with."""

import re
import warnings
from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from pathlib import Path
from types import CodeType

from behavsel_cli.child.protocol import PROGRAM_FILE

_IMPORT = re.compile(
    r"""(?:^|[;:])[ \t]*(?:from[ \t]+([\w.]+)[ \t]+)?import[ \t]+(\([^()]*\)|(?:[\w., \t*]|\\\n)+)"""
    r"""|(?:import_module|__import__)\(\s*["']([\w.]+)""",
    re.MULTILINE,
)


def imported_modules(source: str) -> set[str]:
    """Dotted names that the source may import; `from a import b` gives both `a` and `a.b`.

    It reads text, not a syntax tree: that is far quicker, and works for any Python version's syntax.
    """
    modules: set[str] = set()
    for package, names, dynamic in _IMPORT.findall(source) if "import" in source else ():
        modules.update((package, dynamic))
        for name in re.findall(r"(?:^|[,(])[\s\\]*([\w.]+)", re.sub("#.*", "", names)):
            modules.add(f"{package.removesuffix('.')}.{name}" if package else name)
    return modules - {""}


@dataclass(frozen=True, eq=False)
class Program:
    """Source text. Compared by identity, so that candidates with one text can share one compilation."""

    source: str
    unreadable: str = ""  # Why the file could not be turned into text; such a program fails to load.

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


class CallKind(StrEnum):
    FUNCTION = "function"
    STDIN = "stdin"
    SCRIPT = "script"
    PROBE = "probe"


_HEAVY_KINDS = (CallKind.SCRIPT, CallKind.PROBE)


@dataclass(frozen=True)
class Harness:
    """How programs are called, and what they can see besides the installed packages."""

    kind: CallKind = CallKind.FUNCTION
    entry: str | None = None  # A top-level name, a method of `Solution`, or `Class.method`.
    prelude: str = ""  # Source that runs first; its names are visible to every program.
    driver: str = ""  # Source that holds the `probe_*` functions.
    helpers: tuple[tuple[str, bytes], ...] = ()  # Importable files: relative path and content.
    data: tuple[Path, ...] = ()  # Folders that are readable under their own names.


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
    full_timeouts: bool = False  # Never reduce a call's limit.

    def timeout_for(self, kind: CallKind) -> float:
        return self.timeout or (60.0 if kind in _HEAVY_KINDS else 2.0)

    def memory_for(self, kind: CallKind) -> int:
        return self.memory or (4 if kind in _HEAVY_KINDS else 2) << 30
