"""Runs cases on the reference and on the candidates that are still in question."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

from behavsel_cli.behaviour.difference import Difference
from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.features.diff.judging import Judge
from behavsel_cli.features.diff.records import Counterexample
from behavsel_cli.features.diff.replaying import Replayer
from behavsel_cli.inputs.making.maker import FAR, spread
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Failure, Kind, Outcome, Row
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import GLANCE, UNTIL_A_TIMEOUT, Patience
from behavsel_cli.source.state import may_keep_state
from behavsel_cli.tasks.reference import Reference
from behavsel_cli.tasks.task import Task

# Most differences show on quick calls, and then the slow ones need never be waited for.
# The others always are, so --full-timeouts has nothing to add.
_FIRST_PASS = Patience(brief=GLANCE, most_waits=6)
_FIRST_PORTION = 4  # Slow cases go in portions that double, so that the first difference ends the wait.
_HEAVY_SECONDS = 0.3  # A generated input that takes the reference longer is dropped for all.
_MOST_HEAVY = 3  # They come simplest first, so after this many the rest would be too.
_MOST_CONFIRMATIONS = 4  # If none of these differs on its own, earlier calls are the cause.
_FRESH_STARTS, _SLOW_STARTS = 10, 3  # In each step. A fault that state hides is rarely a narrow one.
_FEW_FILES = 3  # More are a package, which each fresh process must import anew.
_QUICK_SECONDS = 0.01  # A program that starts this quickly gets a fresh process for every case of the user's.


@dataclass(eq=False)
class Subject:
    """Candidates that run as one program, and what is known of it."""

    candidates: list[Candidate]
    compared: set[str] = field(default_factory=set)  # The cases' identities.
    found: Counterexample | None = None
    probes: list[Counterexample] = field(default_factory=list)
    unrepeatable: bool = False  # It differed, but that could not be shown again.

    @property
    def program(self) -> Program:
        return self.candidates[0].program

    @cached_property
    def keeps_state(self) -> bool:
        return may_keep_state(self.program.source, set())

    def needs(self, case: Case) -> bool:
        """Once it differs, only an input that is more like the user's can add anything."""
        return self.found is None or (self.found.strangeness > 0 and case.strangeness == 0)


class Comparison:
    def __init__(self, task: Task, runner: Runner) -> None:
        assert task.reference
        self._harness, self._runner = task.harness, runner
        self.reference = Reference(task.reference, task.harness, runner)
        self._judge = Judge(task.sameness)
        self.replayer = Replayer(self.reference, self._judge)
        exact = any(case.checks_itself for case in task.inputs)  # Each probe's error is shown with its line.
        keys = enumerate(runner.twin_key(it, task.harness, exact) for it in task.programs)
        self.subjects = [Subject([task.candidates[at] for at in twins]) for twins in group_equal(keys)]
        self._reference_keeps_state = Subject([task.reference]).keeps_state
        self._tried: set[str] = set()
        self.answered: list[Case] = []
        self.skipped = 0
        self.first_failure: Failure | None = None  # The reference's.

    @property
    def in_question(self) -> list[Subject]:
        return [it for it in self.subjects if it.found is None or it.found.strangeness]

    @property
    def tried(self) -> int:
        return len(self._tried)

    def probe(self, cases: Sequence[Case]) -> None:
        """Cases that check themselves. All get the full time, since the report shows each one's result."""
        cases = self._new(cases)
        expected = self.reference.run(cases)
        self._count(cases, expected)
        rows = self._harness.run(self._runner, [it.program for it in self.subjects], cases, details=True)
        for subject, got in zip(self.subjects, rows, strict=True):
            found = self._judge.differences(cases, expected, got)
            subject.probes = [
                found.get(at) or Counterexample(case, expected[at], got[at], differs=False)
                for at, case in enumerate(cases)
            ]
            subject.found = next(iter(found.values()), None)
            subject.compared |= self._compared(cases, expected, got)

    def compare(self, cases: Iterable[Case], most: int | None = None) -> None:
        """The user's cases get the reference's full time. Generated ones that need it are dropped."""
        new = self._new(cases, most)
        if not new:
            return
        expected = self.reference.run(new, _FIRST_PASS)
        slow = {case: None for case, it in zip(new, expected, strict=True) if it.kind is Kind.UNKNOWN}
        quick = [at for at, case in enumerate(new) if case not in slow]
        self._compare([new[at] for at in quick], [expected[at] for at in quick])
        for portion in _portions([case for case in slow if not case.generated]):
            if self.in_question:
                self._compare(portion, self.reference.run(portion))
        self._compare_heavy([case for case in slow if case.generated])

    def compare_heavy(self, cases: Iterable[Case]) -> None:
        """Generated cases that are known to be slow, simplest first."""
        self._compare_heavy(self._new(cases))

    def _compare_heavy(self, cases: list[Case]) -> None:
        limit = self._runner.timeout(self._harness)
        if self.answered:  # Otherwise it may just be a slow program.
            limit = min(
                limit, max(_HEAVY_SECONDS, 2 * self._runner.slowest(self.reference.candidate.program))
            )
        waits_left = _MOST_HEAVY
        for portion in _portions([case for case in cases if case.strangeness < FAR]):
            if self.in_question and waits_left > 0:
                limited = [replace(case, timeout=limit) for case in portion]
                expected = self.reference.run(limited, Patience(most_waits=waits_left))
                waits_left -= sum(outcome.kind is Kind.TIMEOUT for outcome in expected)
                self._compare(portion, expected)

    def _new(self, cases: Iterable[Case], most: int | None = None) -> list[Case]:
        new: list[Case] = []
        for case in cases:
            if case.identity not in self._tried and len(new) != most:
                self._tried.add(case.identity)
                new.append(case)
        return new

    def _count(self, cases: Sequence[Case], expected: Row) -> list[int]:
        """Returns the positions at which the reference or an example says what is right."""
        self._judge.learn(expected)
        judged = []
        for position, (case, outcome) in enumerate(zip(cases, expected, strict=True)):
            if answered := self._judge.is_answer(outcome):
                self.answered.append(case)
            else:
                self.skipped += 1
                self.first_failure = self.first_failure or outcome.failure
            if answered or case.examples:
                judged.append(position)
        return judged

    def _compare(self, cases: list[Case], expected: Row) -> None:
        answers = {cases[at]: expected[at] for at in self._count(cases, expected)}
        subjects, everything = self.in_question, list(answers)
        usual = [case for case in everything if not case.strangeness]
        work = [(it.program, usual if it.found else everything) for it in subjects]
        rows = self._harness.run_each(self._runner, work, True, _FIRST_PASS)
        agreeing: dict[tuple[Outcome, ...], set[str]] = {}  # Programs that report alike share outcomes.
        for subject, (_, own), got in zip(subjects, work, rows, strict=True):
            if tuple(got) in agreeing:
                subject.compared |= agreeing[tuple(got)]
            elif (compared := self._examine(subject, own, [answers[case] for case in own], got)) is not None:
                agreeing[tuple(got)] = compared
            cut = [case for case, it in zip(own, got, strict=True) if it.kind is Kind.UNKNOWN]
            self._wait_for(subject, {case: answers[case] for case in cut if case.strangeness < FAR})
            if not self._harness.process_per_call and (subject.keeps_state or self._reference_keeps_state):
                self._start_afresh(subject, own)

    def _wait_for(self, subject: Subject, answers: dict[Case, Outcome]) -> None:
        """Gives the full time to the calls that were cut short, for as long as that can matter."""
        for portion in _portions(sorted(answers, key=lambda case: case.strangeness > 0)):
            while needed := list(filter(subject.needs, portion)):
                [got] = self._harness.run(self._runner, [subject.program], needed, True, UNTIL_A_TIMEOUT)
                self._examine(subject, needed, [answers[case] for case in needed], got)
                portion = [
                    case for case, it in zip(needed[1:], got[1:], strict=True) if it.kind is Kind.UNKNOWN
                ]

    def _examine(self, subject: Subject, cases: list[Case], expected: Row, got: Row) -> set[str] | None:
        """Returns the cases that were compared, if it agrees on all."""
        compared = self._compared(cases, expected, got)
        subject.compared |= compared
        if differences := self._judge.differences(cases, expected, got):
            self._confirm(subject, cases, differences)
            return None
        return compared

    def _confirm(self, subject: Subject, cases: list[Case], differences: dict[int, Counterexample]) -> None:
        """The calls shared a process, so a difference counts only once fresh processes show it."""
        suspects = sorted(differences.values(), key=lambda it: (it.strangeness, it.kind is Difference.TIME))
        if suspects[0].kind is Difference.TIME and (suspects[0].input is cases[0] or not subject.keeps_state):
            self._keep(subject, suspects[0])  # No earlier call is the cause, and a second wait is dear.
            return
        for suspect in suspects[:_MOST_CONFIRMATIONS]:
            if found := self.replayer.first(subject.program, [suspect.input]):
                self._keep(subject, found)
                return
        # If this shows nothing, the cause was calls that only the reference had been given.
        if found := self.replayer.first(subject.program, cases):
            self._keep(subject, self.replayer.with_fewer_calls(subject.program, found))
        elif not self._reference_keeps_state:
            subject.unrepeatable = True

    def _start_afresh(self, subject: Subject, cases: list[Case]) -> None:
        """Earlier calls can hide a fault, and some faults show only when a call is repeated."""
        programs = (subject.program, self.reference.candidate.program)
        needed = [case for case in cases if subject.needs(case) and case.identity in subject.compared]
        generated = [case for case in needed if case.generated]
        own = [case for case in needed if not case.generated]
        if len(subject.program.files) > _FEW_FILES:
            chosen = spread(own, _SLOW_STARTS) + spread(generated, 1)
        elif max(map(self._runner.slowest, programs)) < _QUICK_SECONDS:
            chosen = own + spread(generated, _FRESH_STARTS)
        else:
            chosen = spread(own, _FRESH_STARTS) + spread(generated, _SLOW_STARTS)
        for portion in _portions(chosen):
            runs = [[case, case] for case in portion if subject.needs(case)]
            found = [each[0] for each in self.replayer.differences(subject.program, runs) if each]
            if found:
                self._keep(subject, min(found, key=lambda it: (it.strangeness, len(it.earlier))))

    def _keep(self, subject: Subject, found: Counterexample) -> None:
        if self._reference_keeps_state and not self.replayer.is_repeatable(found):
            subject.unrepeatable = True
        elif subject.found is None or found.strangeness < subject.found.strangeness:
            subject.found = found

    def _compared(self, cases: Sequence[Case], expected: Row, got: Row) -> set[str]:
        triples = zip(cases, expected, got, strict=True)
        return {it[0].identity for it in triples if self._judge.is_compared(*it)}


def _portions(cases: list[Case]) -> Iterable[list[Case]]:
    start, size = 0, _FIRST_PORTION
    while start < len(cases):
        yield cases[start : start + size]
        start, size = start + size, 2 * size
