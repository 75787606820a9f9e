"""Takes the steps that tests ask of a program, and replies with data. The tests themselves are elsewhere."""

from __future__ import annotations

import marshal
import operator
import sys
from itertools import islice

from ..encoding.encode import to_json
from ..encoding.objects import _BASE_COPIES, is_a
from ..protocol import PROGRAM_FILE
from ..recipes.building import Builder, resolve
from ..recipes.data import named_tuple_recipe
from ..recipes.recipe import HELD, SPECIAL_METHODS, Recipe
from ..recipes.writing import Writer
from .caller import frames_of, line_of, message_of
from .function import FunctionCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any

    from .caller import Write

_WATCHED = 8  # The latest arguments that an object of the program's may still be holding.
_NOT_TAKEN = b"null\n"


def _equal(one: Any, other: Any) -> bool:
    return bool(one == other) and not one == object()  # noqa: SIM201


def _take(items: Any, count: int) -> list[Any]:
    iterator = iter(items)
    return [iterator, list(islice(iterator, count))]


def _awaited(awaitable: Any) -> Any:
    import asyncio

    return asyncio.run(awaitable)


_OPERATIONS: dict[str, Callable[..., Any]] = {
    "array": lambda value: resolve("numpy:asarray")(
        value.__array__() if hasattr(value, "__array__") else list(value)
    ),
    "await": _awaited,
    "call": lambda called, /, *args, **kwargs: called(*args, **kwargs),
    "eq": _equal,
    "load": lambda: None,
    "seed": lambda module, /, *args, **kwargs: resolve(f"{module}:seed")(*args, **kwargs),
    "take": _take,
    **{it.__name__: it for it in (bool, getattr, isinstance, len, next, repr, setattr, str)},
}


class StepCaller(FunctionCaller):
    def warm_up(self) -> None:
        """Nothing: the loop that it rehearses is not the one that runs here."""

    def set_calls(self, entry: str | None, wanted: int, calls: list[Any]) -> None:
        """Requests of literals alone are built once, here, and forking makes the fresh copies."""
        super().set_calls(entry, wanted, calls)
        self.built = [Builder().read(wire) if is_literal else None for _, _, wire, is_literal in self.calls]
        self.before = [marshal.dumps(request, 2) for request in self.built]

    def run(
        self, code: CodeType | str, start: int, stop: int, write: Write, steps: memoryview, pipe: int
    ) -> None:
        try:
            self.load(code, steps)
            self.functions = {self.entry: self.find_entry()}
        except BaseException as error:
            write(self.failure(error, self.take_printed(), loading=True))
            return
        self.take_printed()
        self.held: dict[str, Any] = {}
        self.labels: dict[int, str] = {}
        self.watched: dict[str, tuple[list[Any], Any]] = {}
        self.writer = Writer(self.recipe_of)
        ended = self.calls[start - 1][1] if start else None  # The test whose step ended the last child.
        for position in range(start, stop):
            if self.calls[position][1] == ended:
                write(_NOT_TAKEN)
                continue
            ended = None
            steps[0] = 2 * position + 2
            try:
                write(line_of(to_json(to_json(self.reply(position, steps)))))
            except MemoryError as error:
                write(self.failure(error))
                return
            except Exception as error:
                write(self.failure(error))

    def run_in_turn(self, code: CodeType, start: int, stop: int, write: Write, steps: memoryview) -> None:
        self.built = list(map(marshal.loads, self.before))
        self.run(code, start, stop, write, steps, -1)

    def reply(self, position: int, steps: memoryview) -> list[Any]:
        """What became of the step, what it printed, and the arguments that changed."""
        self.label, _, wire, is_literal = self.calls[position]
        request = self.built[position] or Builder(lambda label, *_: self.held[label]).read(wire)
        operation, args, kwargs = request
        given = [*args, *kwargs.values()]
        before = None if is_literal else self.writer.write(given)
        outcome: list[Any]
        try:
            result = self.held[self.label] = self.function(operation)(*args, **kwargs)
        except MemoryError:
            raise
        except BaseException as error:
            result, outcome = None, ["error", self.describe(error)]
        else:
            steps[0] = 2 * position + 3
            places = [at for at, it in enumerate(given) if it is result and type(it).__hash__ is None]
            if places:
                outcome = ["argument", places[0]]
            else:
                outcome = ["value", result if type(result) in (bool, str) else self.writer.write(result)]
        changes = self.earlier_changes() if self.watched else []
        if not (is_literal and self.is_intact(position)) and (after := self.writer.write(given)) != before:
            changes.append([self.label, after])
        is_kept = operation.startswith(".") or id(result) in self.labels
        if is_kept and any(type(it).__hash__ is None for it in given):
            self.watched[self.label] = given, self.writer.write(given)
        return [*outcome, self.take_printed(), changes]

    def is_intact(self, position: int) -> bool:
        try:
            return marshal.dumps(self.built[position], 2) == self.before[position]
        except ValueError:
            return False

    def earlier_changes(self) -> list[Any]:
        changes = []
        for label, (values, before) in list(self.watched.items())[-_WATCHED:]:
            if (after := self.writer.write(values)) != before:
                self.watched[label] = values, after
                changes.append([label, after])
        return changes

    def function(self, operation: str) -> Callable[..., Any]:
        if operation.startswith("."):
            return _OPERATIONS.get(operation[1:]) or getattr(operator, operation[1:])
        if operation not in self.functions:
            entry, self.entry = self.entry, operation
            try:
                self.functions[operation] = self.find_entry()
            finally:
                self.entry = entry
        return self.functions[operation]

    def describe(self, error: BaseException) -> list[Any]:
        classes = [[kind.__module__, kind.__name__] for kind in type(error).__mro__[:-1]]
        known = {name: getattr(error, name, None) for name in ("args", "code", "errno")}
        fields = {name: it for name, it in {**known, **vars(error)}.items() if it is not None}
        frames = frames_of(error, PROGRAM_FILE) if self.details else []
        return [classes, message_of(error), self.writer.write(fields), frames]

    def recipe_of(self, value: Any) -> Any:
        """A subclass of data is sent as that data. Anything else stays here."""
        kind = type(value)
        if issubclass(kind, tuple) and hasattr(kind, "_fields"):
            return named_tuple_recipe(value)
        for base, copy in _BASE_COPIES.items():
            if issubclass(kind, base):
                return copy(value)
        if is_a(kind, "collections", "UserList", "UserDict", "UserString"):
            return value.data
        if is_a(kind, "numbers", "Real"):
            return int(value) if isinstance(value, sys.modules["numbers"].Integral) else float(value)
        label = self.labels.setdefault(id(value), f"{self.label}.{len(self.labels)}")
        self.held[label] = value
        methods = [name for name in SPECIAL_METHODS if any(name in vars(it) for it in kind.__mro__)]
        return Recipe(HELD, label, [str(kind.__module__), kind.__name__, methods])


CALLER = StepCaller
