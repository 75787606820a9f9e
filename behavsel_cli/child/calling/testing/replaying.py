"""Runs tests where the program is not, answering their calls from what it did in a process of its own.

A plan is the list of steps that the program took. When a test asks for a step that is not next in it,
the run starts to guess: it writes down that step and those that follow, and its verdicts mean nothing.
"""

from __future__ import annotations

import json
import os
import re
import sys
from collections import Counter, deque
from types import ModuleType

from ...encoding.encode import to_json
from ...recipes.building import DataBuilder
from ...recipes.data import named_tuple_recipe
from ...recipes.objects import importable
from ...recipes.recipe import HELD, PROGRAM_MODULE, Reader, Recipe, as_code
from ...recipes.writing import UncopyableError, Writer
from .carrying import error_like, update
from .needs import failed_code, needed_name, running_code
from .run import OUTSIDE, Run, Stop, list_aliases
from .running import run_tests
from .stand_ins import JUDGING, Guess, Held, Named, Unknown, guess_of, is_result, result_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_GUESSED_RESULT = re.compile(rf'{{"{HELD}":\["(\d+)",\[\],{{}}\]}}')
_CLASS_NAME = re.compile(r"[A-Z][A-Za-z0-9]*")
_MOST_GUESSES, _MOST_GUESSED_TURNS = 500_000, 300  # A loop may be waiting for a real answer.
_WATCHED = 8  # The latest values that both processes may still be holding.
_SHOWN = 100


class Replay(Run):
    def __init__(
        self, suite: dict[str, Any], entry: str, only: list[str] | None, plan: list[Any], replies: list[Any]
    ) -> None:
        super().__init__(suite, entry, only)
        self._waiting: dict[str, deque[Any]] = {}
        for position, (step, reply) in enumerate(zip(plan, replies)):
            self._waiting.setdefault(step[1], deque()).append((step, position, reply))
        self._next_label = max((int(step[0]) for step in plan), default=0) + 1
        self.plan: list[Any] = []  # The steps that this run asked for: a label, a test and a request.
        self.guessing: set[str] = set()  # The tests that went past the plan.
        self.shared: dict[str, str] = {}  # The tests that need the program's process, and why.
        self.unsure = False  # Whether guessing may have changed which calls were made.
        self.answered = 0  # Steps.
        self.wavers = False  # Whether it left the plan over what kind of object a result is.
        self.has_objects = False  # Whether the program gives results that are not data.
        self._carried: BaseException | None = None  # The program's latest error.
        self._guesses = 0
        self._turns: Counter[int] = Counter()
        self._last_turn: dict[int, int] = {}
        self._prelude = vars(sys.modules[PROGRAM_MODULE])
        self._names: dict[str, Any] = {}
        self._errors = {
            name: type(name, (Exception,), {"__module__": PROGRAM_MODULE}) for name in suite["errors"]
        }
        self._held: dict[str, Held] = {}
        self._results: dict[str, Any] = {}  # By label, as JSON.
        self._watched: dict[str, tuple[Any, str]] = {}
        self._writer = Writer(self._recipe_of)
        self._fixtures: Any = ()
        self._latest: Any = None  # The test's latest step, and its reply.
        self._stopped_at: int | None = None

    def run(self) -> None:
        run, real = self, sys.modules[PROGRAM_MODULE]

        class Program(ModuleType):
            def __getattr__(self, name: str) -> Any:
                if name == "__all__":
                    return []  # What a star would import is among the free names.
                if name.startswith("__"):
                    raise AttributeError(name)
                if (
                    "hasattr" in sys._getframe(1).f_code.co_names
                    and sys._getframe(1).f_code.co_filename in run.files
                ):
                    run.share("it asks what the program defines")
                return run.look_up(name)

            def __setattr__(self, name: str, value: Any) -> None:
                run.share("it changes the program")

        list_aliases(self.suite["aliases"], Program(PROGRAM_MODULE))
        seeded = [(it, it.seed) for it in map(sys.modules.get, ("random", "numpy.random")) if it]
        for module, seed in seeded:
            vars(module)["seed"] = self._also_there(module.__name__, seed)
        try:
            run_tests(self)
        finally:
            sys.modules[PROGRAM_MODULE] = real
            for module, seed in seeded:
                vars(module)["seed"] = seed

    def _also_there(self, module: str, seed: Any) -> Any:
        def seed_both(*args: Any, **kwargs: Any) -> None:
            seed(*args, **kwargs)
            if sys._getframe(1).f_code.co_filename in self.files:
                self.step(".seed", (module, *args), kwargs)

        return seed_both

    def look_up(self, name: str) -> Any:
        if name not in self._names:
            self._names[name] = self._stand_in(name)
        return self._names[name]

    def _stand_in(self, name: str) -> Any:
        if name != self.entry and name in self._prelude:
            return self._prelude[name]
        if name != self.entry and name in self.suite["modules"]:
            return __import__(self.suite["modules"][name])
        return self._errors.get(name) or Named(self, name)

    def begin(self, name: str, fixtures: Any = ()) -> None:
        super().begin(name)
        self._fixtures, self._latest, self._stopped_at = fixtures, None, None

    def _part(self) -> str:
        """Top-level asserts share their variables, so their steps are one series."""
        return OUTSIDE if re.search(r"\.py:\d+$", self.test) else self.test

    def end(self, error: BaseException | None) -> None:
        part = self._part()
        if error is None and self._stopped_at is not None:
            error = Stop()
        elif error is None and part != OUTSIDE and self._waiting.get(part):
            self.guessing.add(part)  # The program took steps that the test never asked for.
            self.wavers = True
        elif error is not None and error is not self._carried:
            self._blame(error)
        super().end(error)
        self._fixtures = ()

    def _blame(self, error: BaseException) -> None:
        """Some errors of a test's own are no verdict on the program."""
        if isinstance(error, ImportError):
            self.fault = Run.failure(self, error)[1]
        elif isinstance(error, FileNotFoundError) and self._latest:
            self.share("it reads a file that the program writes")
        elif name := needed_name(failed_code(self.files, error), ()):
            self.share(f"it uses {name}")

    def failure(self, error: BaseException) -> Any:
        if self._stopped_at is not None:
            return self._stopped_at
        names, message, _ = super().failure(error)
        if not self._latest or self.guessing:
            return [names, message, []]
        (name, args, kwargs), (kind, content, *_) = json.loads(self._latest[0]), self._latest[1]
        asked = _short(Recipe("call", name, Reader().read(args), Reader().read(kwargs)))
        if kind == "error":
            return [names, f"{message}; {asked} raised {content[0][0][1]}", content[-1]]
        is_plain = kind == "value" and not name.startswith(".")
        return [
            names,
            f"{message}; {asked} gave {_short(Reader().read(content))}" if is_plain else message,
            [],
        ]

    def tolerates(self, is_assert: bool) -> bool:
        error = sys.exc_info()[1]
        kind = type(error)
        is_failure = isinstance(error, Exception) or kind.__name__ == "Failed"
        if not (self.guessing and is_failure) or isinstance(error, ImportError):
            return False
        if kind.__name__ == "SkipTest" or kind.__module__.startswith("hypothesis"):
            return False
        if not self._latest and self._part() != OUTSIDE:
            return False
        self.unsure |= not is_assert and kind is not AssertionError and kind.__name__ != "Failed"
        return True

    def may_loop(self, line: int) -> bool:
        if self._last_turn.setdefault(line, self._guesses) == self._guesses:
            return True
        self.unsure, self._last_turn[line] = True, self._guesses
        self._turns[line] += 1
        return self._turns[line] < _MOST_GUESSED_TURNS

    def guess(self) -> Guess:
        self._guesses += 1
        if self._guesses > _MOST_GUESSES:
            self.unsure = True
            raise Stop
        self.guessing.add(self._part())
        return Guess(self, None)

    def share(self, reason: str) -> Guess:
        self.shared.setdefault(self._part(), reason)
        self.unsure = True
        return self.guess()

    def is_data(self, value: Any) -> bool:
        if type(value).__module__.startswith(("_pytest", "unittest")):
            return True  # `approx` and the like, which only ever equal data.
        try:
            self._writer.write(value)
        except UncopyableError:
            return False
        return True

    def _recipe_of(self, value: Any) -> Any:
        if issubclass(type(value), Held):
            if value._recipe_ is None:
                raise Unknown
            return value._recipe_
        if (
            isinstance(value, tuple)
            and type(value).__module__ != PROGRAM_MODULE
            and hasattr(value, "_fields")
        ):
            return named_tuple_recipe(value)
        if isinstance(value, (str, bytes)) and type(value).__module__ == "numpy":
            return value.item()  # type: ignore[union-attr]
        if named := importable(value, self.is_own_module):
            return named
        raise UncopyableError(f"a {type(value).__name__}")

    def step(self, operation: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        part = self._part()
        self._latest = self._latest or ("[]", None)
        self._check_surroundings()
        try:
            request = to_json(self._writer.write([operation, list(args), kwargs]))
        except UncopyableError as value:
            return self.share(f"it passes {value}")
        except Unknown:
            self.unsure = True
            raise
        if self.scratch in request:
            self.share("it passes a file's path")
        waiting = self._waiting.get(part)
        if part in self.guessing or not waiting or not self._matches(waiting[0][0][2], request):
            if part not in self.guessing:
                self.wavers |= operation.startswith(".") or bool(
                    waiting and waiting[0][0][2].startswith('[".')
                )
            return self._guess_step(part, request, operation)
        step, position, text = waiting.popleft()
        self.plan.append(step)
        try:
            reply = json.loads(text)
            self._latest = request, reply
            result, error = self._take(step[0], operation, args, kwargs, *reply)
        except Exception:
            self._stopped_at = position  # It hung, died or garbled its reply.
            if part != OUTSIDE or self.test == OUTSIDE:
                self.plan += [step for step, _, _ in waiting]  # For a run that waits longer.
            raise Stop from None
        self.answered += 1
        if error:
            self._carried = error
            raise error
        return result

    def _matches(self, planned: str, request: str) -> bool:
        """A step that was planned with a guess as an argument has that step's real result there now."""
        return planned == request or request == _GUESSED_RESULT.sub(
            lambda found: to_json(self._results.get(found[1])), planned
        )

    def _guess_step(self, part: str, request: str, operation: str) -> Guess:
        self.guess()
        label, self._next_label = str(self._next_label), self._next_label + 1
        self.plan.append([label, part, request])
        guess = guess_of(self, label)
        vars(guess)["_is_instance_"] = operation == ".getattr" or bool(_CLASS_NAME.fullmatch(operation))
        return guess

    def _take(
        self,
        label: str,
        operation: str,
        args: Any,
        kwargs: Any,
        kind: str,
        content: Any,
        printed: str,
        changes: Any,
    ) -> tuple[Any, BaseException | None]:
        given = [*args, *kwargs.values()]
        sys.stdout.write(printed)
        for changed, wire in changes:
            values = given if changed == label else self._watched[changed][0]
            for old, new in zip(values, self._build(wire)):
                update(old, new)
            if changed != label:
                self._watch(changed, values)
        if kind == "error":
            classes, message, fields, _ = content
            error = error_like(classes, message, self._errors)
            for name, value in self._build(fields).items():
                if not name.startswith("_") and (name != "args" or error.args != value):
                    setattr(error, name, value)
            return None, error
        result = given[content] if kind == "argument" else self._build(content)
        self._results[label] = self._writer.write(result) if kind == "argument" else content
        if is_result(result) and operation != "Solution":
            of_instance = args and is_result(args[0]) and args[0]._is_instance_
            is_method = operation == ".getattr" and result._recipe_.args[1] == "method"
            is_made = _CLASS_NAME.fullmatch(operation) and result._recipe_.args[1] == operation
            vars(result)["_is_instance_"] |= bool(
                is_made or (of_instance and (is_method or operation != ".getattr"))
            )
        if operation.startswith(".") or is_result(result):
            self._watch(label, [*given, result] if operation == ".getattr" else given)
        return result, None

    def _build(self, wire: Any) -> Any:
        return DataBuilder(self._held_as, JUDGING).read(wire)

    def _held_as(self, label: str, module: str, name: str, methods: list[str]) -> Held:
        self.has_objects = True
        if label not in self._held:
            self._held[label] = result_of(self, label, module, name, methods)
        return self._held[label]

    def _watch(self, label: str, values: list[Any]) -> None:
        if any(type(it).__hash__ is None for it in values):
            self._watched[label] = values, to_json(self._writer.write(values))

    def _check_surroundings(self) -> None:
        """Whether the test has done something that the program would have seen, had it been here."""
        in_a_test = self._part() != OUTSIDE
        if name := needed_name(running_code(self.files, with_modules=not in_a_test), self._fixtures):
            self.share(f"it uses {name}")
        files = {*os.listdir(self.scratch)} - {".hypothesis", ".temporary"}
        if len(files) > self.entries_at_start:
            self.share("it writes files")
        for values, text in list(self._watched.values())[-_WATCHED:]:
            if not self.guessing and to_json(self._writer.write(values)) != text:
                self.share("it changes a value that the program still holds")


def _short(value: Any) -> str:
    text = as_code(value)
    return text if len(text) <= _SHOWN else text[: _SHOWN - 1] + "…"
