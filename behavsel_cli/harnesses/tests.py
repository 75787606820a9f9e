"""The user's tests, each a case. Where they can, they run in a process that no program is in."""

import json
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, fields, replace
from typing import TYPE_CHECKING

from behavsel_cli.child.recipes.recipe import HELD, PROGRAM_MODULE
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness, Trace
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.judging import Judging
from behavsel_cli.harnesses.recording import Recorded, case_of, record
from behavsel_cli.harnesses.suites import (
    NO_PROGRAM,
    OUTSIDE,
    RETURNS,
    Apart,
    Report,
    outcome_of,
    refuse,
    run_suites,
    setup_like,
    suite_case,
)
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite, Test
from behavsel_cli.sandbox.runner import Runner, Work
from behavsel_cli.sandbox.setup import FULL, Patience, Setup

if TYPE_CHECKING:
    from behavsel_cli.inputs.making.maker import Maker

_WITNESSES = 3  # Enough to outvote one that is wrong.
_OF_THE_PROGRAM = re.compile(rf'{{"{HELD}":|{{"name":\["{PROGRAM_MODULE}:')


class Survey:
    """What a suite does when no program answers it."""

    def __init__(self, suite: Suite, setup: Setup, runner: Runner) -> None:
        self.suite, self._setup = suite, setup
        work = [(NO_PROGRAM, [suite_case("replay", suite, None, [], [])])]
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
        survey = self.survey.report if self.survey else None
        verdicts = Judging(self.inner, self.suite, survey, runner, details, patience).run(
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
