"""The user's tests, each a case. Where they can, they run in a process that no program is in.

A first run, with no answers, gives a plan: the steps that the tests will ask for. Each program takes those
steps. The tests then run once for each distinct row of replies, and either give their verdicts or ask for
another plan.
"""

import json
import re
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from typing import TYPE_CHECKING, Any

from behavsel_cli.child.protocol import DETAILS, RESULTS
from behavsel_cli.child.recipes.recipe import HELD, PROGRAM_MODULE
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness, Trace
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.recording import Recorded, case_of, record
from behavsel_cli.harnesses.suites import (
    GARBLED,
    OUTSIDE,
    RETURNS,
    Apart,
    Beside,
    Report,
    Request,
    RequestSetup,
    outcome_of,
    refuse,
    run_suites,
    setup_like,
    suite_case,
)
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.recipes import modules_in
from behavsel_cli.model.suites import Suite, Test
from behavsel_cli.sandbox.runner import Runner, Work
from behavsel_cli.sandbox.setup import FULL, GLANCE, Patience, Setup

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker

_NO_PROGRAM = Program("")
_MOST_ROUNDS = 25  # Each costs a process. Only a test whose calls hang on its results needs more than one.
_STARTING_SECONDS = 5.0  # For pytest and the tests' own imports, in a program's process.
_ROWS_PER_PROCESS = 200
_WITNESSES = 3  # Enough to outvote one that is wrong.
_NOT_LITERAL = re.compile(r'{"(?!(?:tuple|dict|set|frozenset|bytes|int|complex)")')
_OF_THE_PROGRAM = re.compile(rf'{{"{HELD}":|{{"name":\["{PROGRAM_MODULE}:')


@dataclass(frozen=True)
class StepSetup(RequestSetup):
    caller = "steps"


@dataclass(frozen=True)
class Plan:
    tests: tuple[str, ...]
    steps: tuple[tuple[str, ...], ...]  # Each is a label, its test's name and a request as JSON.
    is_hasty: bool  # Whether it gets only a glance, since a test may well fail before a step that hangs.

    @cached_property
    def cases(self) -> list[Case]:
        steps = self.steps or [("0", OUTSIDE, '[".load",[],{"dict":[]}]')]
        return [
            Case(Request((label, test, json.loads(text), not _NOT_LITERAL.search(text))), examples=RETURNS)
            for label, test, text in steps
        ]

    @cached_property
    def libraries(self) -> frozenset[str]:
        return modules_in("".join(text for *_, text in self.steps))


def _plan(tests: Sequence[str], steps: Sequence[Sequence[str]], is_hasty: bool) -> Plan:
    wanted = {OUTSIDE, *tests}
    return Plan(tuple(tests), tuple(tuple(step) for step in steps if step[1] in wanted), is_hasty)


class Survey:
    """What a suite does when no program answers it."""

    def __init__(self, suite: Suite, setup: Setup, runner: Runner) -> None:
        self.suite, self._setup = suite, setup
        work = [(_NO_PROGRAM, [suite_case("replay", suite, None, [], [])])]
        [report] = run_suites(runner, setup_like(Apart, setup, suite.libraries), work)
        if not isinstance(report, Report):
            raise refuse(suite, report.failure.summary if report.failure else "")
        ended = outcome_of(report.verdicts.get(OUTSIDE)).failure
        if report.fault or (ended and not report.guessing):
            raise refuse(suite, report.fault or (ended.summary if ended else ""))
        self.report = report

    def calls(self, runner: Runner, witnesses: Sequence[Program]) -> Recorded:
        """Of the entry. A program is brought in only if the calls depend on one."""
        entry = self._setup.entry or ""
        requests = dict.fromkeys(text for *_, text in self.report.plan)
        direct = [json.loads(it) for it in requests if not _OF_THE_PROGRAM.search(it)]
        cases = [case_of(given, self.suite.place) for name, *given in direct if name == entry]
        if cases and len(direct) == len(requests) and not self.report.unsure:
            return Recorded({entry: cases})
        recorded = record_beside(runner, self._setup, self.suite, witnesses)
        return recorded if recorded.calls.get(entry) else replace(recorded, calls={entry: cases})


def record_beside(runner: Runner, setup: Setup, suite: Suite, witnesses: Sequence[Program]) -> Recorded:
    """Tries more programs if the first few do not load."""
    fit = [it for it in dict.fromkeys(witnesses) if it.code or runner.settings.python]
    recorded = Recorded()
    for start in range(0, min(len(fit), _WITNESSES**2) or 1, _WITNESSES):
        recorded = record(runner, setup, suite, fit[start : start + _WITNESSES], [setup.entry or ""])
        if any(recorded.calls.values()) or any(recorded.uncopyable.values()):
            break
    return recorded


@dataclass(frozen=True, kw_only=True)
class TestsHarness(FunctionHarness):
    """Any other case goes to the harness that the task had."""

    __test__ = False

    inner: Harness
    suite: Suite
    survey: Survey | None = field(repr=False)  # None if every test must run beside the program.
    witnesses: tuple[Program, ...] = field(default=(), repr=False)  # Trusted to record calls beside.

    def run_each(
        self, runner: Runner, work: Work, details: bool = False, patience: Patience = FULL
    ) -> list[Row]:
        split = {id(cases): cases for _, cases in work}
        others = {key: [it for it in cases if type(it.call) is not Test] for key, cases in split.items()}
        names = {key: [it.call.name for it in cases if type(it.call) is Test] for key, cases in split.items()}
        verdicts = _Judging(self, runner, details, patience).run(
            [(it, names[id(cases)]) for it, cases in work]
        )
        rows: list[Row] = [[] for _ in work]
        if any(others.values()):
            rows = self.inner.run_each(
                runner, [(it, others[id(cases)]) for it, cases in work], details, patience
            )
        return [
            [found[it.call.name] if type(it.call) is Test else next(rest) for it in cases]
            for (_, cases), found, rest in zip(work, verdicts, map(iter, rows), strict=True)
        ]

    def trace(self, runner: Runner, programs: Sequence[Program], cases: Sequence[Case]) -> list[Trace]:
        return self.inner.trace(runner, programs, cases)

    def maker(
        self, runner: Runner, given: Sequence[Case], witnesses: Sequence[Program], others: Sequence[Program]
    ) -> "Maker":
        from behavsel_cli.inputs.making.objects.seeded import SeededByTests

        likely = self.witnesses or witnesses
        if self.survey:
            recorded = self.survey.calls(runner, likely)
        else:
            recorded = record_beside(runner, self.inner, self.suite, likely)
        given = [it for it in given if type(it.call) is not Test]
        known = {it.identity for it in given}
        calls = [it for it in recorded.calls.get(self.entry or "", []) if it.identity not in known]
        # A call that a test expects to fail is a poor pattern for others.
        traces = self.inner.trace(runner, likely[:_WITNESSES], calls)
        seeds = [
            it for at, it in enumerate(calls) if any(trace[at][0].kind is not Kind.ERROR for trace in traces)
        ]
        return SeededByTests(self.inner.maker(runner, [*given, *(seeds or calls)], witnesses, others), calls)


def with_tests(
    harness: Harness,
    suite: Suite,
    runner: Runner,
    witnesses: Sequence[Program],
    beside: Sequence[Program] = (),
) -> tuple[TestsHarness, list[Case], dict[str, str]]:
    """Also the tests, and why some must share a process. With `beside`, all do: one of those lists them."""
    survey = None if beside else Survey(suite, harness, runner)
    if survey:
        report, shared = survey.report, survey.report.shared
    else:
        recorded = record(runner, harness, suite, beside[:1], [])
        if recorded.problem or not recorded.report:
            raise refuse(suite, recorded.problem)
        report, shared = recorded.report, {OUTSIDE: "it imports a whole project"}
    names = [name for name in report.verdicts if name != OUTSIDE and name not in report.skipped]
    has_verdicts = any(re.search(rb"assert|raise|exit", content) for _, content in suite.files)
    if not names or (not has_verdicts and all(name.endswith(".py") for name in names)):
        raise UsageError(
            f"{suite.place} holds no tests{' that are not skipped' if report.skipped else ''}. "
            "Write asserts, test_* functions, TestCase classes or a check(candidate)."
        )
    own = {it.name: getattr(harness, it.name) for it in fields(Setup)}
    tested = TestsHarness(**own, inner=harness, suite=suite, survey=survey, witnesses=tuple(witnesses))
    cases = [Case(Test(name), examples=RETURNS, place=suite.place) for name in names]
    return tested, cases, {name: why for name in names if (why := shared.get(name) or shared.get(OUTSIDE))}


class _Judging:
    def __init__(self, harness: TestsHarness, runner: Runner, details: bool, patience: Patience) -> None:
        self._harness, self._suite, self._runner = harness, harness.suite, runner
        self._wanted, self._patience = DETAILS if details else RESULTS, patience

    def run(self, work: Sequence[tuple[Program, list[str]]]) -> list[dict[str, Outcome]]:
        self._programs = [program for program, _ in work]
        self._verdicts: list[dict[str, Outcome]] = [{} for _ in work]
        waiting = self._first_plans([names for _, names in work])
        for _ in range(_MOST_ROUNDS):
            if waiting:
                waiting = self._round(waiting)
        self._run_beside(
            [[it for it in names if it not in self._verdicts[at]] for at, (_, names) in enumerate(work)]
        )
        return self._verdicts

    def _first_plans(self, wanted: list[list[str]]) -> dict[Plan, list[int]]:
        survey, askers = self._harness.survey, defaultdict(list)
        if survey is None or OUTSIDE in survey.report.shared:
            return {}
        for place, names in enumerate(wanted):
            askers[tuple(it for it in names if it not in survey.report.shared)].append(place)
        is_hasty = self._patience.brief is None and not self._runner.settings.full_timeouts
        return {
            _plan(tests, survey.report.plan, is_hasty): places for tests, places in askers.items() if tests
        }

    def _round(self, waiting: dict[Plan, list[int]]) -> dict[Plan, list[int]]:
        """Judges what it can. Returns the programs that have another plan to follow."""
        rows = self._take_steps(waiting)
        alike: dict[tuple[Plan, tuple[str | None, ...]], list[int]] = {}
        for plan, places in waiting.items():
            by_replies = defaultdict(list)
            for place in places:
                if (first := rows[place][0]).kind is Kind.LOAD:
                    self._verdicts[place] = dict.fromkeys(plan.tests, first)
                else:
                    by_replies[
                        tuple(it.value if type(it.value) is str else None for it in rows[place])
                    ].append(place)
            alike |= {(plan, replies): same for replies, same in by_replies.items()}
        later: defaultdict[Plan, list[int]] = defaultdict(list)
        for ((plan, _), places), report in zip(alike.items(), self._replay(list(alike)), strict=True):
            if not isinstance(report, Report):  # The replies were too much for the tests to handle.
                for place in places:
                    self._verdicts[place] |= dict.fromkeys(plan.tests, report)
            elif report.guessing:
                tests = [it for it in plan.tests if not report.shared.keys() & {it, OUTSIDE}]
                if tests:
                    later[_plan(tests, report.plan, plan.is_hasty)] += places
            else:
                for place in self._judge(plan, report, places, rows):
                    later[_plan(plan.tests, report.plan, is_hasty=False)].append(place)
        return later

    def _judge(self, plan: Plan, report: Report, places: list[int], rows: dict[int, Row]) -> list[int]:
        """Returns the programs that must be waited for longer."""
        verdicts = {test: report.verdict(test) for test in plan.tests}
        stopped = {test: at for test, at in verdicts.items() if type(at) is int}
        common = {test: outcome_of(it) for test, it in verdicts.items() if test not in stopped}
        slow = []
        for place in places:
            own = {test: _ending(rows[place], at) for test, at in stopped.items()}
            if plan.is_hasty and any(it.kind is Kind.UNKNOWN for it in own.values()):
                slow.append(place)
            else:
                self._verdicts[place] |= common | own
        return slow

    def _take_steps(self, waiting: dict[Plan, list[int]]) -> dict[int, Row]:
        rows: dict[int, Row] = {}
        for is_hasty in {plan.is_hasty for plan in waiting}:
            plans = [plan for plan in waiting if plan.is_hasty == is_hasty]
            patience = replace(self._patience, brief=GLANCE) if is_hasty else self._patience
            if patience.brief:
                patience = replace(patience, most_waits=1)  # Later steps may need the state that is lost.
            work = {place: (self._programs[place], plan.cases) for plan in plans for place in waiting[plan]}
            setup = setup_like(StepSetup, self._harness, frozenset().union(*(it.libraries for it in plans)))
            rows.update(
                zip(work, self._runner.run(list(work.values()), setup, self._wanted, patience), strict=True)
            )
        return rows

    def _replay(self, runs: list[tuple[Plan, Any]]) -> list[Report | Outcome]:
        cases = [suite_case("replay", self._suite, plan.tests, plan.steps, replies) for plan, replies in runs]
        size = 1 if self._suite.needs_folder else _ROWS_PER_PROCESS
        work = [(_NO_PROGRAM, cases[start : start + size]) for start in range(0, len(cases), size)]
        replied = modules_in("".join({it for _, row in runs for it in row if it}))
        libraries = self._suite.libraries | (replied & {"numpy", "pandas"})
        return run_suites(self._runner, setup_like(Apart, self._harness, libraries), work)

    def _run_beside(self, unjudged: list[list[str]]) -> None:
        wanted = {place: tuple(names) for place, names in enumerate(unjudged) if names}
        timeout = self._runner.timeout(self._harness)
        cases = {
            names: [
                suite_case(
                    "share", self._suite, names, timeout, seconds=_STARTING_SECONDS + timeout * len(names)
                )
            ]
            for names in set(wanted.values())
        }
        work = [(self._programs[place], cases[names]) for place, names in wanted.items()]
        reports = run_suites(self._runner, setup_like(Beside, self._harness, self._suite.libraries), work)
        for (place, names), report in zip(wanted.items(), reports, strict=True):
            for name in names:
                if not isinstance(report, Report):
                    self._verdicts[place][name] = replace(report, shared=True)
                elif name in report.skipped:  # The tests did not skip it when they were alone.
                    self._verdicts[place][name] = outcome_of([["Skipped"], "it was skipped", []], shared=True)
                else:
                    self._verdicts[place][name] = outcome_of(report.verdict(name), shared=True)


def _ending(row: Row, position: int) -> Outcome:
    """Why a step has no reply. It may not have been taken, because an earlier one ended the process."""
    for outcome in row[position::-1]:
        if outcome.failure or outcome.value is not None:
            return outcome if outcome.failure else GARBLED
    return GARBLED
