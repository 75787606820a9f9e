"""Judges programs by a suite.

A first run, with no answers, gives a plan: the steps that the tests will ask for. Each program takes those
steps. The tests then run once for each distinct row of replies, and either give their verdicts or ask for
another plan.
"""

import json
import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from behavsel_cli.child.protocol import DETAILS, RESULTS
from behavsel_cli.harnesses.suites import (
    GARBLED,
    NO_PROGRAM,
    OUTSIDE,
    RETURNS,
    Apart,
    Beside,
    Report,
    Request,
    RequestSetup,
    outcome_of,
    run_suites,
    setup_like,
    suite_case,
)
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.recipes import modules_in
from behavsel_cli.model.suites import Suite
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import GLANCE, Patience, Setup

_MOST_ROUNDS = 25  # Each costs a process. Only a test whose calls hang on its results needs more than one.
_STARTING_SECONDS = 5.0  # For pytest and the tests' own imports, in a program's process.
_ROWS_PER_PROCESS = 200
_NOT_LITERAL = re.compile(r'{"(?!(?:tuple|dict|set|frozenset|bytes|int|complex)")')
_MOST_WAVERING = 3  # Rounds that get no further, because results change their types from run to run.
_WAVERING = Outcome.failed(
    Kind.ERROR, "AssertionError", "its results are not data, and differ from run to run"
)


@dataclass(frozen=True)
class StepSetup(RequestSetup):
    caller = "steps"

    def allows_sharing(self, calls: Sequence[Request]) -> bool:
        """Only for plain calls with literals: any other step may reach what a harmless program cannot."""
        return all(
            is_literal and wire[0].isidentifier() for _, _, wire, is_literal in (it.parts for it in calls)
        )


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


class Judging:
    def __init__(
        self,
        harness: Setup,
        suite: Suite,
        survey: Report | None,
        runner: Runner,
        details: bool,
        patience: Patience,
    ) -> None:
        """`survey` is the report of the first run, or None if every test must run beside the program."""
        self._harness, self._suite, self._survey, self._runner = harness, suite, survey, runner
        self._furthest: Counter[int] = Counter()  # By program: the most steps that a run had answers to.
        self._wavered: Counter[int] = Counter()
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
        survey, askers = self._survey, defaultdict(list)
        if survey is None or OUTSIDE in survey.shared:
            return {}
        for place, names in enumerate(wanted):
            askers[tuple(it for it in names if it not in survey.shared)].append(place)
        is_hasty = self._patience.brief is None and not self._runner.settings.full_timeouts
        return {_plan(tests, survey.plan, is_hasty): places for tests, places in askers.items() if tests}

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
                if steady := self._steady(plan, report, places) if tests else []:
                    later[_plan(tests, report.plan, plan.is_hasty)] += steady
            else:
                for place in self._judge(plan, report, places, rows):
                    later[_plan(plan.tests, report.plan, is_hasty=False)].append(place)
        return later

    def _steady(self, plan: Plan, report: Report, places: list[int]) -> list[int]:
        """Fails the others, or a program could use up the rounds on purpose and so get beside the tests."""
        for place in places:
            self._wavered[place] += report.wavers and report.answered <= self._furthest[place]
            self._furthest[place] = max(self._furthest[place], report.answered)
            if self._wavered[place] > _MOST_WAVERING:
                self._verdicts[place] |= dict.fromkeys(plan.tests, _WAVERING)
        return [place for place in places if self._wavered[place] <= _MOST_WAVERING]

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
        work = [(NO_PROGRAM, cases[start : start + size]) for start in range(0, len(cases), size)]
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
