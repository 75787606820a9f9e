"""Runs a suite in the sandbox, and reads its report."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any, TypeVar

from behavsel_cli.child.protocol import DETAILS
from behavsel_cli.errors import UsageError
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import Failure, Frame, Kind, Outcome
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite
from behavsel_cli.model.values import Record
from behavsel_cli.sandbox.connection import portable
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Setup

OUTSIDE = ""  # In place of a test's name: the code that belongs to no test.
NO_PROGRAM = Program("")
_PASSED = Record("passed", None, shown="passed")
RETURNS = (Expectation(Relation.RETURNS),)
SUITE_SECONDS = 120.0  # For a suite's own work, which is never a program's fault.
AnySetup = TypeVar("AnySetup", bound=Setup)


@dataclass(frozen=True, eq=False)
class Request(Call):
    """What a caller of this package takes, as it takes it."""

    parts: tuple[Any, ...]


@dataclass(frozen=True)
class RequestSetup(Setup):
    def message(self, call: Request) -> bytes:
        return portable(call.parts)


@dataclass(frozen=True)
class Apart(RequestSetup):
    """No program ever runs in these servers, so the tests' text is safe there."""

    caller = "tests"
    memory = 4 << 30


@dataclass(frozen=True)
class Beside(RequestSetup):
    caller = "tests"


def setup_like(kind: type[AnySetup], setup: Setup, libraries: frozenset[str]) -> AnySetup:
    return kind(setup.entry, setup.prelude, helpers=setup.helpers, data=setup.data, libraries=libraries)


@dataclass(frozen=True)
class Report:
    verdicts: dict[str, Any]  # None, a failure, or the position of the step that the program did not finish.
    skipped: list[str]
    fault: str
    plan: list[list[str]] = field(default_factory=list)
    guessing: list[str] = field(default_factory=list)
    shared: dict[str, str] = field(default_factory=dict)
    unsure: bool = False
    answered: int = 0
    wavers: bool = False
    calls: dict[str, dict[str, str]] = field(default_factory=dict)
    uncopyable: dict[str, dict[str, str]] = field(default_factory=dict)

    def verdict(self, test: str) -> Any:
        """A test that never ran takes the error that ended the run."""
        missing = [["LookupError"], "the test did not run", []]
        return self.verdicts[test] if test in self.verdicts else self.verdicts.get(OUTSIDE) or missing


def suite_case(method: str, suite: Suite, *args: Any, seconds: float = SUITE_SECONDS) -> Case:
    return Case(Request((method, vars(suite), *args)), examples=RETURNS, timeout=seconds)


def run_suites(
    runner: Runner, setup: Setup, work: Sequence[tuple[Program, Sequence[Case]]]
) -> list[Report | Outcome]:
    """For each case in turn, its report, or the outcome of a run that gave none."""
    return [_read(outcome) for row in runner.run(work, setup, DETAILS) for outcome in row]


def _read(outcome: Outcome) -> Report | Outcome:
    if outcome.failure:
        return outcome
    try:
        report = Report(**json.loads(outcome.value))
        nested = [*report.calls.values(), *report.uncopyable.values()]
        texts = [report.fault, *report.skipped, *(it for each in nested for it in each.values())]
        if isinstance(report.verdicts, dict) and all(type(it) is str for it in texts):
            return report
    except (TypeError, ValueError, AttributeError, RecursionError):
        pass
    return GARBLED


GARBLED = Outcome.failed(Kind.CRASH, "Crash", "it garbled its report")


def outcome_of(verdict: Any, shared: bool = False) -> Outcome:
    match verdict:
        case None:
            return Outcome(Kind.VALUE, _PASSED, shared=shared)
        case [[str(), *_] as names, str(message), list(frames)]:
            trace = tuple(Frame(it[0], str(it[1])) for it in frames if _is_frame(it))
            kind = (
                Kind.TIMEOUT if names == ["Timeout"] else Kind.EXIT if "SystemExit" in names else Kind.ERROR
            )
            return Outcome(kind, failure=Failure(tuple(map(str, names)), message, trace), shared=shared)
    return GARBLED


def _is_frame(frame: Any) -> bool:
    return type(frame) is list and len(frame) == 2 and type(frame[0]) is int


def refuse(suite: Suite, cause: str) -> UsageError:
    advice = " Install it where the candidates run." if cause.startswith("No module named") else ""
    return UsageError(f"{suite.place} can't be run: {cause.rstrip('.')}.{advice}")
