"""Runs one task's programs on its tests."""

import builtins
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.features.score.hidden_tests import with_hidden_tests
from behavsel_cli.features.score.options import ScoreOptions
from behavsel_cli.inputs.reading.asserts import called_names
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Isolation
from behavsel_cli.model.values import Unreadable, counted, shorten
from behavsel_cli.report.packages import missing_packages
from behavsel_cli.report.text import expectation_text, failure_text
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Patience
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.tasks.candidates import candidates_from_sources
from behavsel_cli.tasks.loading import Target, plain_harness, ready_task, source_strings
from behavsel_cli.tasks.task import Observer, Task

_UNTIL_FIRST_TIMEOUT = Patience(most_waits=1)  # One settles the verdict.
_REFERENCE_TIMEOUTS = 10  # The reference's limit, so that load doesn't decide which tests there are.
_SLOWER_THAN_REFERENCE = 4  # Unless the user set a timeout, a program may be this much slower.
_SHOWN = 100  # Characters of a call or a value.


class NoTestsError(NoInputsError):
    def __str__(self) -> str:
        return (
            "There are no tests. Give test code, examples, or inputs with `expect` or with a reference. "
            "In a tasks file, --field test=NAME names another field."
        )


@dataclass(frozen=True)
class Verdict:
    index: int
    passed: bool
    tests: int
    tests_passed: int
    failure: str | None  # The first.


@dataclass(frozen=True)
class Scores:
    entry: str | None
    verdicts: list[Verdict]
    shared_process: bool  # Whether test code ran where a program could tamper with it.
    missing_packages: dict[str, int]  # How many programs failed to import each.
    isolation: Isolation
    notices: list[str]


def score(target: Target, options: ScoreOptions, runner: Runner, observer: Observer) -> Scores:
    options, calls = with_hidden_tests(options)
    task = _ready(target, options, runner, observer)
    tests, dropped = _with_answers(replace(task, inputs=task.inputs + calls), runner)
    if not tests:
        raise NoTestsError(tried_to_generate=False)
    rows = task.harness.run(runner, task.programs, tests, True, _UNTIL_FIRST_TIMEOUT)

    @cache
    def passes(outcome: Outcome, test: Case) -> bool:
        return outcome.kind is not Kind.UNKNOWN and not misses_example(outcome, test, task.sameness)

    def verdict(index: int, row: Row) -> Verdict:
        passed = list(map(passes, row, tests))
        failure = None
        if not all(passed):
            first = passed.index(False)
            failure = _failure(row[first], tests[first], task.harness.entry)
        return Verdict(index, all(passed), len(tests), sum(passed), failure)

    notices = (
        [f"Left out {counted(dropped, 'input')} that the reference has no answer to."] if dropped else []
    )
    for notice in notices:
        observer.notice(notice)
    return Scores(
        entry=task.harness.entry,
        verdicts=[verdict(it.index, row) for it, row in zip(task.candidates, rows, strict=True)],
        shared_process=any(test.checks_itself for test in tests),
        missing_packages=missing_packages((row, 1) for row in rows),
        isolation=runner.isolation(task.harness),
        notices=task.notices + notices,
    )


def _ready(target: Target, options: ScoreOptions, runner: Runner, observer: Observer) -> Task:
    """That no program fits the tests is a verdict here, and no mistake of the user's."""
    try:
        return ready_task(target, options, options.sameness(), runner, observer)
    except UsageError as error:
        if isinstance(target, Path):
            raise
        bare = target if isinstance(target, Task) else _bare_task(target, options)
        entry = bare.harness.entry or _tested_name(bare, options)
        if not entry:
            raise
        without = replace(bare, candidates=[], harness=replace(bare.harness, entry=entry))
        try:
            task = ready_task(without, options, options.sameness(), runner, observer)
        except UsageError:
            raise error from None
        return replace(task, candidates=bare.candidates)


def _bare_task(sources: str | Sequence[str], options: ScoreOptions) -> Task:
    return Task(candidates_from_sources(source_strings(sources), "candidate"), [], plain_harness(options))


def _tested_name(task: Task, options: ScoreOptions) -> str | None:
    """The one function that the examples call. If no program has a function, any name will do."""
    given = options.examples
    called = called_names("\n".join(map(str, given)) if isinstance(given, list | tuple) else str(given or ""))
    if len(names := called.difference(dir(builtins))) == 1:
        return min(names)
    return None if any(definitions_of(it).functions for it in task.programs if it.code) else "candidate"


def _with_answers(task: Task, runner: Runner) -> tuple[list[Case], int]:
    """The cases that are tests, and how many others the reference failed on."""
    open_cases = [case for case in task.inputs if not case.examples and not case.doubtful]
    if not task.reference or not open_cases:
        return [case for case in task.inputs if case.examples], 0
    timeout = runner.timeout(task.harness)
    asked = [replace(case, timeout=_REFERENCE_TIMEOUTS * timeout) for case in open_cases]
    outcomes = task.run_reference(runner, asked)
    if runner.settings.timeout is None:
        timeout = max(timeout, _SLOWER_THAN_REFERENCE * runner.slowest(task.reference.program))
    answered = {
        case: replace(case, examples=(answer,), timeout=timeout)
        for case, outcome in zip(open_cases, outcomes, strict=True)
        if (answer := _answer(outcome))
    }
    cases = (answered.get(case, case) for case in task.inputs)
    return [case for case in cases if case.examples], len(open_cases) - len(answered)


def _answer(outcome: Outcome) -> Expectation | None:
    if outcome.failure:
        return Expectation(Relation.RAISES, outcome.failure.names[0]) if outcome.failure.deliberate else None
    if type(outcome.value) is Unreadable:
        return None
    return Expectation(Relation.EQUALS, outcome.value, strict=True)


def _failure(outcome: Outcome, test: Case, entry: str | None) -> str:
    if outcome.kind is Kind.LOAD:
        return failure_text(outcome)
    call = shorten(test.call_text(entry, _SHOWN), _SHOWN)
    if outcome.failure:
        return f"{call}: {failure_text(outcome)}"
    expected = " and ".join(expectation_text(example, _SHOWN) for example in test.examples)
    return f"{call} gave {outcome.text(_SHOWN)}, expected {expected}"
