"""Runs one task's programs on its tests."""

import builtins
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from functools import cache
from itertools import pairwise

from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.errors import NoInputsError
from behavsel_cli.features.score.hidden_tests import with_hidden_tests
from behavsel_cli.features.score.options import ScoreOptions
from behavsel_cli.inputs.reading.asserts import called_names
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Isolation, Program
from behavsel_cli.model.values import counted, shorten
from behavsel_cli.report.text import expectation_text, failure_text
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import NOT_RUN, UNTIL_A_TIMEOUT
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.tasks.entry import UnfitCandidatesError
from behavsel_cli.tasks.loading import Target, load_programs, ready_task
from behavsel_cli.tasks.reference import Reference
from behavsel_cli.tasks.task import Observer, Task

# Listed inputs run to a thousand, some with answers of a million items. Wrong programs tend to fail early.
_ROUNDS = (10, 100)
_REFERENCE_TIMEOUTS = 10  # The reference's limit, so that load doesn't decide which tests there are.
_SLOWER_THAN_REFERENCE = 4  # Unless the user set a timeout, a program may be this much slower.
_BROKEN = (Kind.LOAD, Kind.TIMEOUT, Kind.CRASH, Kind.EXIT, Kind.MEMORY)
_STAND_IN = "candidate"  # What tests call a function whose name they do not know.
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
    shared_process: bool  # Whether test code ran where the program could tamper with it.
    broke: bool  # Whether it failed to load, hung, crashed, exited or ran out of memory.


@dataclass(frozen=True)
class Scores:
    entry: str | None
    verdicts: list[Verdict]
    isolation: Isolation
    notices: list[str]


def score(target: Target, options: ScoreOptions, runner: Runner, observer: Observer) -> Scores:
    options, calls = with_hidden_tests(options)
    task = _ready(target, options, runner, observer)
    tests, dropped = _with_answers(replace(task, inputs=task.inputs + calls), runner)
    if not tests:
        raise NoTestsError(tried_to_generate=False)

    @cache
    def passes(outcome: Outcome, test: Case) -> bool:
        return outcome.kind is not Kind.UNKNOWN and not misses_example(outcome, test, task.sameness)

    in_rounds = len(calls) > _ROUNDS[-1] and not runner.settings.full_timeouts
    rows = _run(task, tests, _ROUNDS if in_rounds else (), passes, runner)

    def verdict(index: int, row: Row) -> Verdict:
        passed = list(map(passes, row, tests))
        failure = None
        if not all(passed):
            first = passed.index(False)
            failure = _failure(row[first], tests[first], task.harness.entry)
        shared = any(outcome.shared for outcome in row)
        broke = any(outcome.kind in _BROKEN and not right for outcome, right in zip(row, passed, strict=True))
        return Verdict(index, all(passed), len(tests), sum(passed), failure, shared, broke)

    notices = (
        [f"Left out {counted(dropped, 'input')} that the reference has no answer to."] if dropped else []
    )
    for notice in notices:
        observer.notice(notice)
    return Scores(
        entry=task.harness.entry,
        verdicts=[verdict(it.index, row) for it, row in zip(task.candidates, rows, strict=True)],
        isolation=runner.isolation(task.harness),
        notices=task.notices + notices,
    )


def _run(
    task: Task,
    tests: list[Case],
    ends: Sequence[int],
    passes: Callable[[Outcome, Case], bool],
    runner: Runner,
) -> list[Row]:
    """A row for each program. One that has failed when a round `ends` is not run further."""
    rows: dict[Program, Row] = {program: [] for program in task.programs}
    running = list(rows)
    for start, stop in pairwise([0, *ends, len(tests)]):
        if not (running and (cases := tests[start:stop])):
            break
        outcomes = task.harness.run(runner, running, cases, True, UNTIL_A_TIMEOUT)
        for program, row in zip(running, outcomes, strict=True):
            rows[program] += _until_timeout(row)
        running = [program for program in running if all(map(passes, rows[program][start:], cases))]
    return [rows[program] + [NOT_RUN] * (len(tests) - len(rows[program])) for program in task.programs]


def _until_timeout(row: Row) -> Row:
    """A loop that is proven endless costs no wait, so later tests may have run. That must change no count."""
    end = next((at + 1 for at, outcome in enumerate(row) if outcome.kind is Kind.TIMEOUT), len(row))
    return row[:end]


def _ready(target: Target, options: ScoreOptions, runner: Runner, observer: Observer) -> Task:
    """That no program fits the tests is a verdict here, and no mistake of the user's."""
    if entry := options.entry or _tested_name(options):
        options = replace(options, entry=entry)
        if isinstance(target, Task) and not target.harness.entry:
            target = replace(target, harness=replace(target.harness, entry=entry))
    try:
        return ready_task(target, options, options.sameness(), runner, observer)
    except UnfitCandidatesError as error:
        bare = target if isinstance(target, Task) else load_programs(target, options)
        if not entry and any(definitions_of(program).functions for program in bare.programs if program.code):
            raise  # They have functions, and nothing says which to call.
        without = replace(bare, candidates=[], harness=replace(bare.harness, entry=entry or _STAND_IN))
        task = ready_task(without, options, options.sameness(), runner, observer)
        observer.notice(str(error))
        return replace(task, candidates=bare.candidates, notices=[*task.notices, str(error)])


def _tested_name(options: ScoreOptions) -> str | None:
    """The one function that the examples call, so that no program's verdict depends on the other programs."""
    given = options.examples
    text = "\n".join(map(str, given)) if isinstance(given, list | tuple) else str(given or "")
    match list(called_names(text).difference(dir(builtins))):
        case [name] if name != _STAND_IN and f".{name}(" not in text:
            return name
    return None


def _with_answers(task: Task, runner: Runner) -> tuple[list[Case], int]:
    """The cases that are tests, and how many others the reference failed on."""
    open_cases = [case for case in task.inputs if not case.examples and not case.doubtful]
    if not task.reference or not open_cases:
        return [case for case in task.inputs if case.examples], 0
    timeout = runner.timeout(task.harness)
    asked = [replace(case, timeout=_REFERENCE_TIMEOUTS * timeout) for case in open_cases]
    answers = Reference(task.reference, task.harness, runner).answers(asked)
    if runner.settings.timeout is None:
        timeout = max(timeout, _SLOWER_THAN_REFERENCE * runner.slowest(task.reference.program))
    answered = {
        case: replace(case, examples=(replace(answer, strict=True),), timeout=timeout)
        for case, answer in zip(open_cases, answers, strict=True)
        if answer
    }
    cases = (answered.get(case, case) for case in task.inputs)
    return [case for case in cases if case.examples], len(open_cases) - len(answered)


def _failure(outcome: Outcome, test: Case, entry: str | None) -> str:
    if outcome.kind is Kind.LOAD:
        return failure_text(outcome)
    call = shorten(test.call_text(entry, _SHOWN), _SHOWN)
    if outcome.failure:
        return f"{call}: {failure_text(outcome)}"
    expected = " and ".join(expectation_text(example, _SHOWN) for example in test.examples)
    return f"{call} gave {outcome.text(_SHOWN)}, expected {expected}"
