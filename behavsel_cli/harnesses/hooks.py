"""The user's generator, validator and checker. They run as candidates do, but their faults are the user's."""

import ast
import json
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, NoReturn

from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.model.calls import Arguments, Call, Stdin
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Failure, Kind, Outcome, Row
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import Record, Text, render, shorten
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import UNTIL_A_TIMEOUT
from behavsel_cli.source.definitions import definitions_of

_HOOK_SECONDS = 10.0  # The candidates' limit may be far too short to build the largest input.
_NEVER_THE_INPUTS_FAULT = {"NameError", "ImportError"}
_SHOWN = 80


@dataclass(frozen=True)
class HookHarness(FunctionHarness):
    caller = "hook"
    needs_source = True  # A generator's own classes are sent along with their instances.


@dataclass(frozen=True)
class SeededHarness(StdinHarness):
    caller = "seeded"


class Hook:
    role: str
    entry: str
    form: str  # How it is to be written.

    def __init__(self, file: Candidate, task: Harness, runner: Runner) -> None:
        self._file, self._runner = file, runner
        self._definitions = definitions_of(file.program)
        self._harness: Harness = HookHarness(self.entry, task.prelude, helpers=task.helpers, data=task.data)

    def _run(self, calls: Sequence[Call]) -> Row:
        seconds = max(_HOOK_SECONDS, self._runner.settings.timeout or 0)
        cases = [Case(call, timeout=seconds) for call in calls]
        [row] = self._harness.run(self._runner, [self._file.program], cases, True, UNTIL_A_TIMEOUT)
        for outcome in row:
            if outcome.kind is Kind.LOAD:
                self.refuse("does not load", outcome.failure, f"It must define {self.form}.")
            if outcome.kind is Kind.TIMEOUT or (
                outcome.failure and _NEVER_THE_INPUTS_FAULT.intersection(outcome.failure.names)
            ):
                self.refuse("failed", outcome.failure)
        return row

    def refuse(self, what: str, failure: Failure | None = None, advice: str = "") -> NoReturn:
        place = f"{self._file.path}:{failure.line}" if failure and failure.line else self._file.path
        cause = f": {shorten(failure.summary.removeprefix('LoadError: '), 300)}" if failure else ""
        raise UsageError(f"{place}: the {self.role} {what}{cause.rstrip('.')}. {advice}".rstrip())


class Generator(Hook):
    role, entry, form = "generator", "generate", "generate(rng, size), or be a script that prints an input"

    def __init__(self, file: Candidate, task: Harness, runner: Runner) -> None:
        super().__init__(file, task, runner)
        self._typed = isinstance(task, StdinHarness)
        self.sized = self._takes_a_size()
        if not self.sized:
            self._harness = SeededHarness(None, task.prelude, helpers=task.helpers, data=task.data)

    def _takes_a_size(self) -> bool:
        """A script may have a `generate` of its own, which it calls with numbers drawn from its seed."""
        function = self._definitions.functions.get(self.entry)
        if function is None:
            return self.entry in self._definitions.other_names
        is_script = "argv" in self._file.program.source or "print(" in self._file.program.source
        return not is_script or list(function.signature.parameters)[:1] == ["rng"]

    def generate(self, draws: Sequence[tuple[int, float]]) -> list[Call]:
        """A call for each seed and size."""
        calls = [Arguments(draw) if self.sized else Stdin(str(draw[0])) for draw in draws]
        made = []
        for (seed, size), outcome in zip(draws, self._run(calls), strict=True):
            if outcome.failure:
                given = f"size {size:.3g}" if self.sized else f"seed {seed}"
                self.refuse(f"failed on {given}", outcome.failure)
            made.append(self._returned(outcome.value) if self.sized else self._printed(outcome.value))
        return made

    def _printed(self, output: Any) -> Call:
        if type(output) is not Text or not output.text.strip():
            self.refuse("printed no input", advice=f"It must define {self.form}.")
        if self._typed:
            return Stdin(_ended(output.text))
        try:
            value = ast.literal_eval(output.text.strip())
        except (SyntaxError, ValueError, TypeError, MemoryError, RecursionError):
            advice = "Print the arguments as a Python tuple, or give --stdin for whole programs."
            self.refuse(f"printed {render(output, _SHOWN)}", advice=advice)
        return Arguments(value if type(value) is tuple else (value,))

    def _returned(self, value: Any) -> Call:
        if self._typed and type(value) is str:
            return Stdin(_ended(value))
        if not self._typed and type(value) is tuple:
            from behavsel_cli.harnesses.recording import case_of

            with suppress(TypeError, ValueError, LookupError, AttributeError, RecursionError):
                call: Call = case_of(json.loads(value[0]), "").call
                return call
        advice = "Return the arguments as a tuple, such as `(items,)`, or give --stdin for whole programs."
        shown = "a tuple" if type(value) is tuple else render(value, _SHOWN)
        return self.refuse(
            f"returned {shown}", advice="Return standard input as a string." if self._typed else advice
        )


class Validator(Hook):
    role, entry, form = "validator", "valid", "valid(text), or valid with the function's parameters"

    def judge(self, calls: Sequence[Call]) -> list[Outcome]:
        """Each outcome's value is True if the call is allowed. Probes and tests always are."""
        known = [call for call in calls if isinstance(call, Arguments | Stdin)]
        asked = [Arguments((_ended(call.typed),)) if isinstance(call, Stdin) else call for call in known]
        verdicts: dict[Call, Outcome] = dict(zip(known, self._run(asked), strict=True))
        return [verdicts.get(call, Outcome(Kind.VALUE, True)) for call in calls]


class AnswerChecker(Hook):
    role, entry, form = "checker", "check", "check(given, expected, got)"

    def __init__(self, file: Candidate, task: Harness, runner: Runner) -> None:
        super().__init__(file, task, runner)
        self._verdicts: dict[bytes, Outcome] = {}

    def __call__(self, questions: Sequence[tuple[Call, Any, Any]]) -> list[bool]:
        """An answer that makes the checker raise is malformed, unless every answer does."""
        verdicts = self.judge(questions)
        if verdicts and all(it.failure for it in self._verdicts.values()):
            controls = self.judge([(call, expected, expected) for call, expected, _ in questions])
            if all(it.failure for it in controls):
                self.refuse("failed", controls[0].failure, f"It must define {self.form}.")
        return [it.value is True for it in verdicts]

    def judge(self, questions: Sequence[tuple[Call, Any, Any]]) -> list[Outcome]:
        asked = [
            Arguments((_given(call), _literal(expected), _literal(got))) for call, expected, got in questions
        ]
        keys = [call.packed[0] for call in asked]
        new = {key: call for key, call in zip(keys, asked, strict=True) if key not in self._verdicts}
        self._verdicts.update(zip(new, self._run(list(new.values())), strict=True))
        return [self._verdicts[key] for key in keys]


def _ended(text: str) -> str:
    return text if text.endswith("\n") else text + "\n"


def _given(call: Call) -> Any:
    if isinstance(call, Arguments):
        return (*call.args, *call.kwargs.values())
    return call.typed if isinstance(call, Stdin) else call.text(None)


def _literal(value: Any) -> Any:
    """A result as a checker gets it: arrays and iterators are lists, and an object is its fields."""
    value = bare(value)
    kind = type(value)
    if kind is Text:
        return value.text
    if kind is Record:
        return _literal(value.fields)
    if kind is dict:
        return {_hashable(key): _literal(item) for key, item in value.items()}
    if kind in (list, tuple):
        return kind(map(_literal, value))
    if kind in (set, frozenset):
        return kind(map(_hashable, value))
    if value is None or kind in (bool, int, float, complex, str, bytes):
        return value
    return float(value) if hasattr(value, "__float__") else render(value)


def _hashable(value: Any) -> Any:
    literal = _literal(value)
    try:
        hash(literal)
    except TypeError:
        return render(value)
    return literal
