"""Runs through a sketch's fills in one process, and drops those that are certainly wrong.

The sketch is compiled once, and reads its holes from a global. A timer cuts slow fills short; they are
reported as such, never dropped. The parent runs every fill that is left as a program of its own.
"""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import marshal
import resource
import sys

from ..seeds import fix_seeds
from .fill_order import FillOrder, digits
from .mismatch import ANYTHING, Mismatch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType, FrameType
    from typing import Any

    Function = Callable[..., Any]

HOLES = "_behavsel_holes"
BLOCK_SECONDS = 0.02
_FILE = "<sketch>"
_TICKS_TO_CUT = 2
_OWN_FRAMES = 50
_QUICK_MEMORY = 48 << 20


class _Cut(BaseException):
    pass


class _Example:
    def __init__(self, call: bytes, answer: tuple[Any, str | None, bool], job: dict[str, Any]) -> None:
        self.call = call
        self.expected, self.raises, self.in_place = answer
        self.mismatch, self.unordered = Mismatch(job["rtol"], job["atol"]), job["unordered"]
        args, kwargs = marshal.loads(call)
        try:
            hash(args)
        except TypeError:
            args = None  # Each call needs a copy.
        exact = type(self.expected) if type(self.expected) in (bool, int, str) else None
        self.quick = (None if kwargs or self.in_place else args, exact, self.expected, self)

    def result(self, function: Function) -> Any:
        args, kwargs = marshal.loads(self.call)
        got = function(*args, **kwargs)
        if self.in_place:
            return [*args, *kwargs.values()] if got is None else ANYTHING
        return got

    def is_missed_by(self, got: Any) -> bool:
        if self.raises:
            return self.mismatch(got, None) or got is None  # Any plain value; others may yet raise.
        return self.mismatch(got, self.expected, self.unordered)


class Sieve:
    def __init__(self, packed: bytes, blocks: list[list[tuple[int, int]]], limit: float, most_hits: int):
        self._job = job = marshal.loads(packed)
        self._blocks, self._tick, self._hits_wanted = blocks, limit / _TICKS_TO_CUT, most_hits
        self._order = FillOrder(*job["order"])
        self._examples = [_Example(call, answer, job).quick for call, answer in job["examples"]]
        self._compiled: dict[int, CodeType | None] = {}
        self._loaded: dict[int, tuple[dict[str, Any], Function]] = {}
        self._position = self._seen = -1
        self._ticks = self._ticks_on_fill = 0
        self._stopping = False
        self._cuts: set[int] = set()
        self._hits: list[int] = []
        sys.setrecursionlimit(sys.getrecursionlimit() + _OWN_FRAMES)
        # No timer interrupts one huge allocation, so under a short limit it fails, and counts as slow.
        self._frugal = limit < BLOCK_SECONDS and _lower_memory_cap(job["spare_memory"] - _QUICK_MEMORY)

    def sift(self, block: int) -> list[Any]:
        """The position below which the block is done, the fills that may fit, and those cut short."""
        self._hits, self._cuts, self._ticks = [], set(), 0
        self._stopping = self._hits_wanted <= 0
        reached = 0
        _signal.signal(_signal.SIGALRM, self._on_tick)
        _signal.setitimer(_signal.ITIMER_REAL, self._tick, self._tick)
        try:
            for start, stop in self._blocks[block] if block < len(self._blocks) else ():
                if self._stopping and (reached or self._hits_wanted <= 0):
                    break
                reached = self._sift_span(start, stop)
        finally:
            _signal.setitimer(_signal.ITIMER_REAL, 0)
        return [reached, self._hits, sorted(self._cuts)]

    def _sift_span(self, position: int, stop: int) -> int:
        examples, reloads = self._examples, self._job["keeps_state"] or self._job["loads_holes"]
        names: dict[str, Any] = {}
        for variant, fills in self._order.runs(position):
            if not reloads:
                names, function = self._loaded.get(variant) or self._load_once(variant)
            for self._position, names[HOLES] in zip(range(position, stop), fills):
                if reloads:
                    function = self._load(variant, {HOLES: names[HOLES]})
                for args, exact, expected, example in examples:
                    try:
                        got = example.result(function) if args is None else function(*args)
                        if got != expected if type(got) is exact else example.is_missed_by(got):
                            break
                    except BaseException as error:
                        if self._ends_fill(error, example):
                            break
                else:
                    self._note_hit()
                if self._stopping:
                    return self._position + 1
            position = self._position + 1
            if position == stop:
                break
        return position

    def _ends_fill(self, error: BaseException, example: _Example) -> bool:
        if isinstance(error, MemoryError):  # It might have enough in a process of its own.
            if self._frugal:
                self._cuts.add(self._position)
            return self._frugal
        return not example.raises or isinstance(error, _Cut) or not _is_named(error, example.raises)

    def _note_hit(self) -> None:
        if self._position not in self._cuts:
            self._hits.append(self._position)
            self._hits_wanted -= 1
            self._stopping |= self._hits_wanted <= 0

    def _on_tick(self, _: int, frame: FrameType | None) -> None:
        """Ticks are counted, not timed: those that fall while we wait for a core arrive as one."""
        self._ticks += 1
        if self._ticks * self._tick > BLOCK_SECONDS:
            self._stopping = True
        if self._seen != self._position:
            self._seen, self._ticks_on_fill = self._position, 0
            return
        self._ticks_on_fill += 1
        if self._ticks_on_fill >= _TICKS_TO_CUT and self._position >= 0 and _may_interrupt(frame):
            self._cuts.add(self._position)  # Noted here, since the sketch may catch the exception.
            raise _Cut

    def _load_once(self, variant: int) -> tuple[dict[str, Any], Function]:
        names: dict[str, Any] = {}
        self._position = -1  # Loading is no fill's doing, and is never cut short.
        self._loaded[variant] = names, self._load(variant, names)
        return self._loaded[variant]

    def _load(self, variant: int, names: dict[str, Any]) -> Function:
        """The entry function. If loading fails, a function that fails in the same way."""
        try:
            code = self._code(variant, names.get(HOLES))
            if self._job["keeps_state"]:
                self._reset_modules()
            names["__name__"], names["__file__"] = "solution", "solution.py"
            exec(code or "raise SyntaxError", names)
            owner, _, name = self._job["entry"].rpartition(".")
            if not owner and name in names:
                return names[name]  # type: ignore[no-any-return]
            holder = names[owner or "Solution"]
            return lambda *args, **kwargs: getattr(holder(), name)(*args, **kwargs)
        except BaseException as error:
            return _failing(type(error) if isinstance(error, MemoryError) else _Cut)

    def _code(self, variant: int, fill: Any) -> CodeType | None:
        if variant in self._compiled:
            return self._compiled[variant]
        job = self._job
        texts = list(job["texts"])
        sizes = [len(options) for _, options in job["syntax"]]
        for (place, options), choice in zip(job["syntax"], digits(variant, sizes)):
            texts[place] = options[choice]
        for place, form in job["spelled_out"]:
            texts[place] = form.format(eval(texts[place], {HOLES: fill}))
        try:
            source = "".join([part + text for part, text in zip(job["parts"], [*texts, ""])])
            code = compile(source, _FILE, "exec", dont_inherit=True)
        except SyntaxError:
            code = None
        if not job["spelled_out"]:
            self._compiled[variant] = code
        return code

    def _reset_modules(self) -> None:
        for name in self._job["helpers"]:
            sys.modules.pop(name, None)
        fix_seeds(self._job["seed"])


def _is_named(error: BaseException, name: str) -> bool:
    return any(kind.__name__ == name for kind in type(error).__mro__)


def _lower_memory_cap(by: int) -> bool:
    soft, hard = resource.getrlimit(resource.RLIMIT_AS)
    if 0 < by < soft:
        resource.setrlimit(resource.RLIMIT_AS, (soft - by, hard))
    return 0 < by < soft


def _failing(kind: type[BaseException]) -> Function:
    def fail(*_: Any, **__: Any) -> None:
        raise kind

    return fail


def _may_interrupt(frame: FrameType | None) -> bool:
    """Only the sketch's own work, and no import: a module that is half loaded could fail other fills."""
    in_sketch = False
    while frame:
        if frame.f_code.co_filename.startswith("<frozen importlib"):
            return False
        in_sketch = in_sketch or frame.f_code.co_filename == _FILE
        frame = frame.f_back
    return in_sketch
