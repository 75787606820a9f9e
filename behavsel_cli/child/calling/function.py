"""Calls a program's entry function on each input."""

from __future__ import annotations

import io
import marshal
import os
import sys

from ..encoding.encode import SCALARS, encode, settle, to_json
from ..protocol import LARGEST_REPORT, LOAD_ONLY, PROGRAM_FILE, RESULTS, WITH_EFFECTS
from ..recipes.building import Builder, resolve
from .branches import traced
from .caller import Caller, line_of
from .project import find_project
from .raising import DELIBERATE, is_deliberate
from .written import take_named, take_written

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .caller import Write

_MOST_PRINTED = 1 << 20
_NO_ROOM = line_of(to_json({"unreadable": "the program's results passed the limit on their total size"}))


class Printed(io.RawIOBase):
    """Stands behind `sys.stdout` and keeps the start of what a call prints, and a hash of the rest."""

    def __init__(self) -> None:
        self.kept = bytearray()
        self.rest: Any = None

    def writable(self) -> bool:
        return True

    def fileno(self) -> int:
        return 1

    def write(self, data: Any) -> int:
        room = _MOST_PRINTED - len(self.kept)
        self.kept += data[:room]
        if len(data) > room:
            from hashlib import sha256

            self.rest = self.rest or sha256()
            self.rest.update(data[room:])
        return len(data)


class FunctionCaller(Caller):
    project = None
    extra_frames = 2  # `take_turns` and `run_in_turn`.
    may_print = may_write = True

    def prepare(self, prelude: str, own_source: str) -> str:
        description = super().prepare(prelude, own_source)
        self.printed = Printed()
        self.stdout = io.TextIOWrapper(io.BufferedWriter(self.printed), "utf-8", "backslashreplace")
        sys.stdout = sys.__stdout__ = self.stdout  # type: ignore[misc]
        self.project = find_project()
        self.warm_up()
        return description

    def warm_up(self) -> None:
        """Runs our own loop, so that the interpreter specialises it here and not again in every child."""
        results = [1, True, "a", None, 0.5, [1, 2], ["a"], (1, 2), [[1], [2]], {"a": 1}]
        rehearsal = FunctionCaller(self.seed)
        rehearsal.printed, rehearsal.stdout = self.printed, self.stdout
        rehearsal.set_calls("f", RESULTS, [marshal.dumps(((at,), {}), 2) for at in range(len(results) + 1)])
        vars(rehearsal.module)["results"] = results
        code = compile("def f(at): return results[at]", PROGRAM_FILE, "exec")
        for _ in range(12):
            rehearsal.run(code, 0, len(results) + 1, len, memoryview(bytearray(8)).cast("q"), -1)

    def set_calls(self, entry: str | None, wanted: int, calls: list[Any]) -> None:
        """Each call is used once in a child, so forking is what makes the fresh copies."""
        super().set_calls(entry, wanted, [marshal.loads(call) for call in calls])
        self.originals = calls
        self.changeable: list[int] | None = None  # Found in a child's first turn.

    def find_entry(self) -> Callable[..., Any]:
        if self.entry == LOAD_ONLY:
            return lambda: None
        if self.entry and self.entry.startswith("."):  # As the module has it, so a method takes `self`.
            member = resolve(f"{self.module.__name__}:{self.entry[1:]}")
            return getattr(member, "fget", None) or (member if callable(member) else member.func)  # type: ignore[no-any-return]
        names = vars(self.module)
        owner, _, name = (self.entry or "").rpartition(".")
        if not owner and name in names:
            return names[name]  # type: ignore[no-any-return]
        holder = names.get(owner or "Solution")
        if holder is None or not hasattr(holder, name):
            raise NameError(f"the program does not define {self.entry!r}")
        return lambda *args, **kwargs: getattr(holder(), name)(*args, **kwargs)

    def load(self, code: CodeType | str, steps: memoryview) -> None:
        compiled = self.compiled(code, steps)
        if self.project:
            self.module = self.project.load(compiled)
        else:
            exec(compiled, vars(self.module))

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        try:
            self.load(code, steps)
            function = traced(self.find_entry()) if self.tracing else self.find_entry()
        except BaseException as error:
            write(self.failure(error, self.take_printed(), loading=True))
            return
        self.take_printed()
        calls, details = self.calls, self.details
        at_start = os.listdir(self.scratch) if self.may_write else None
        take_printed: Callable[[], str] = self.take_printed if self.may_print else str
        failures: dict[type, bytes] = {}
        room = LARGEST_REPORT - len(_NO_ROOM) * (stop - start + 1)
        for position in range(start, stop):
            steps[0] = 2 * position + 2
            try:
                if type(calls[position]) is list:
                    calls[position] = _built(calls[position])
                args, kwargs = calls[position]
                result = function(*args, **kwargs)
                if type(result) not in SCALARS:
                    result = settle(result)
                    steps[0] = 2 * position + 3
                elif result is None and at_start is not None:
                    self.printed.write(take_written(self.scratch, at_start))
                text = encode(result)
                written = ""
                if at_start is not None and result is not None:
                    written = take_named(self.scratch, at_start, [*args, *kwargs.values()])
                printed = take_printed()
                if result is None or details:
                    steps[0] = 2 * position + 3
                    text = self.with_effects(text, printed, written, position)
                line = line_of(text)
                del result
            except MemoryError as error:
                write(self.failure(error))
                return  # What it holds, a cache perhaps, would fail the next input, so that gets a new child.
            except BaseException as error:
                printed = take_printed()
                if details or type(error) not in failures:
                    failures[type(error)] = self.failure(error, printed)
                line = DELIBERATE + failures[type(error)] if is_deliberate(error) else failures[type(error)]
            if len(line) > room:
                line = _NO_ROOM
            else:
                room -= len(line)
            write(line)

    def run_in_turn(self, code: CodeType, start: int, stop: int, write: Write, steps: memoryview) -> None:
        if self.changeable is None:
            self.changeable = [
                at for at, (args, kwargs) in enumerate(self.calls) if _may_change(args, kwargs)
            ]
        for position in self.changeable:
            self.calls[position] = marshal.loads(self.originals[position])
        self.may_print, self.may_write = _names_a_printer(code), False
        self.run(code, start, stop, write, steps, -1)

    def take_printed(self) -> str:
        try:
            sys.stdout.flush()
            if sys.stdout is not self.stdout:
                self.stdout.flush()
        except Exception:
            pass  # The program closed, detached or replaced it.
        kept = self.printed.kept
        if not kept:
            return ""
        text = kept.decode(errors="replace")
        kept.clear()
        if self.printed.rest:
            text += f"<and more, with SHA-256 {self.printed.rest.hexdigest()}>"
            self.printed.rest = None
        return text

    def with_effects(self, text: str, printed: str, written: str, position: int) -> str:
        """A file that was `written` where an argument said counts as one more changed argument."""
        changed = "null"
        if written or not self.is_unchanged(position):
            args, kwargs = self.calls[position]
            changed = encode([*args, *kwargs.values(), *filter(None, [written])])
        if not printed and changed == "null":
            return text
        return f"{WITH_EFFECTS}[{text},{to_json(printed)},{changed}]"

    def is_unchanged(self, position: int) -> bool:
        try:
            if self.originals[position].startswith(b"["):
                return encode(self.calls[position]) == encode(_built(marshal.loads(self.originals[position])))
            return bool(marshal.dumps(self.calls[position], 2) == self.originals[position]) or (
                encode(self.calls[position]) == encode(marshal.loads(self.originals[position]))
            )
        except Exception:
            return False  # It now holds something that no input can.


def _may_change(args: tuple[Any, ...], kwargs: dict[str, Any]) -> bool:
    return not SCALARS.issuperset(map(type, (*args, *kwargs.values())))


def _names_a_printer(code: CodeType) -> bool:
    """A harmless function has no other way to its output."""
    inner = (item for item in code.co_consts if type(item) is type(code))
    return "print" in code.co_names or "input" in code.co_names or any(map(_names_a_printer, inner))


def _built(recipe: list[Any]) -> tuple[Any, ...]:
    """Arguments that are not literals come as a list, and are made with the program's own classes."""
    return tuple(Builder().read(recipe))


CALLER = FunctionCaller
