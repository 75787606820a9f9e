"""Finds the calls that a suite makes, by running it beside a program."""

import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from behavsel_cli.child.recipes.recipe import Reader
from behavsel_cli.harnesses.suites import (
    OUTSIDE,
    Beside,
    Report,
    outcome_of,
    run_suites,
    setup_like,
    suite_case,
)
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.limits import MOST_INPUTS
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Setup

_TIMEOUTS_PER_TEST = 5  # A test makes many calls.


@dataclass(frozen=True)
class Recorded:
    """By target."""

    calls: dict[str, list[Case]] = field(default_factory=dict)
    uncopyable: dict[str, dict[str, str]] = field(default_factory=dict)  # What was passed at each place.
    problem: str = ""  # Why the suite did not run to its end.
    report: Report | None = None


def record(
    runner: Runner,
    setup: Setup,
    suite: Suite,
    programs: Sequence[Program],
    targets: Sequence[str],
    most: int = MOST_INPUTS,
) -> Recorded:
    """Up to `most` distinct calls of each target: a name of the program's, or `pkg.module:Class.method`.

    A method's first argument is `self`. With several programs, it is the calls that most of them got.
    """
    cases = [suite_case("record", suite, list(targets), most, _TIMEOUTS_PER_TEST * runner.timeout(setup))]
    reports = run_suites(runner, setup_like(Beside, setup, suite.libraries), [(it, cases) for it in programs])
    finished = [it for it in reports if isinstance(it, Report)]
    if not finished:
        failures = [it.failure.summary for it in reports if not isinstance(it, Report) and it.failure]
        return Recorded(problem=failures[0] if failures else "no candidate compiles")
    votes = Counter(repr(it.calls) for it in finished)
    best = max(finished, key=lambda it: (any(it.calls.values()), votes[repr(it.calls)], len(repr(it.calls))))
    ended = outcome_of(best.verdicts.get(OUTSIDE)).failure
    calls = {
        target: [case for text, place in best.calls.get(target, {}).items() if (case := _case(text, place))]
        for target in targets
    }
    return Recorded(calls, best.uncopyable, best.fault or (ended.summary if ended else ""), best)


def _case(text: str, place: str) -> Case | None:
    try:
        return case_of(json.loads(text), place)
    except (TypeError, ValueError, AttributeError, RecursionError):
        return None  # The program that it was recorded beside garbled it.


def case_of(arguments: Any, place: str) -> Case:
    args, kwargs = arguments
    return Case(Arguments(tuple(Reader().read(args)), dict(Reader().read(kwargs))), place=place)
