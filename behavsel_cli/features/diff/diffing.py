"""Searches for inputs on which candidates depart from a reference."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from typing import Any

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.difference import Contrast, contrast
from behavsel_cli.behaviour.effects import as_effects, returns_only_none
from behavsel_cli.behaviour.results import Results
from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.features.diff.options import DiffOptions
from behavsel_cli.features.diff.records import Differences, Finding, Verdict
from behavsel_cli.inputs.making import domains as domain_points
from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.inputs.making.shrinking import shrink
from behavsel_cli.inputs.reading.domains import parse_domains
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain
from behavsel_cli.model.clusters import ALONE, Cluster
from behavsel_cli.model.outcomes import Failure, Kind, Outcome, Row
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.sameness import Same, Sameness
from behavsel_cli.model.values import shorten
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Patience
from behavsel_cli.tasks.entry import parameter_names
from behavsel_cli.tasks.scouting import generate, maker_for
from behavsel_cli.tasks.task import Task

GENERATED_FOR_DIFF = 500
_MOST_CONFIRMATIONS = 4
_REFERENCE = -1
_BRIEFLY = Patience(brief=0.03, most_waits=6)


def diff(task: Task, options: DiffOptions, runner: Runner) -> Differences:
    assert task.reference
    sameness, most = options.sameness(Same.PYTHON), options.max_inputs
    if (
        task.inputs
        and all(case.checks_itself for case in task.inputs)
        and not (options.domain or options.extra)
    ):
        return _diff_probes(task, sameness, runner)
    search = _Search(task, sameness, runner)
    search.add(task.inputs)
    maker = maker_for(task, [task.reference.program], runner)
    space = _space(options.domain, task) if options.domain else []
    if space:
        search.add(domain_points.domain_inputs(space, most, runner.settings.seed))
    count = options.extra if options.extra is not None else 0 if space else GENERATED_FOR_DIFF
    if count:
        search.add(generate(maker, count, [[task.reference.program], task.programs], task, sameness, runner))
    elif space:
        maker = domain_points.DomainMaker(space)
    if not search.inputs and not search.skipped:
        task.run_reference(runner, [Case(Arguments())])  # If it does not load, that is the cause to name.
        raise NoInputsError(tried_to_generate=bool(count))
    exhaustive = bool(space) and domain_points.domain_size(space) <= most
    findings = sorted(search.findings(maker), key=lambda finding: finding.candidate.index)
    compared = len(search.inputs)
    return Differences(
        task.harness.entry,
        task.reference,
        findings,
        compared,
        search.skipped,
        exhaustive,
        runner.isolation(task.harness),
    )


def _space(domains: Sequence[str] | Mapping[str, Sequence[Any]], task: Task) -> list[Domain]:
    """Arguments are passed by position, so only the last parameters can be left to their defaults."""
    assert task.reference
    parameters = parameter_names([task.reference], task.harness.entry or "")
    space = parse_domains(domains, parameters)
    for name, domain in zip(parameters, space, strict=False):
        if name != domain.name:
            raise UsageError(f"'{name}' comes before '{domain.name}', so it needs a --domain too.")
    return space


def _is_answer(outcome: Outcome, sameness: Sameness) -> bool:
    return outcome.kind is Kind.VALUE and same_outcomes(outcome, outcome, sameness)


class _Search:
    def __init__(self, task: Task, sameness: Sameness, runner: Runner) -> None:
        self._task, self._sameness, self._runner = task, sameness, runner
        self._candidates = {candidate.index: candidate for candidate in task.candidates}
        self._in_place: dict[Program | None, bool] = {}
        self.inputs: list[Case] = []  # Those that the reference answers.
        self._expected: Row = []
        self._tried: set[str] = set()
        self.skipped = 0
        self._failure: Failure | None = None  # The reference's first.

    def add(self, inputs: Sequence[Case]) -> None:
        new = {item.identity: item for item in inputs if item.identity not in self._tried}
        self._tried.update(new)
        plain = [replace(it, examples=(), guesses=()) for it in new.values()]
        for item, outcome in zip(
            plain, self._task.run_reference(self._runner, plain, Patience(0.05)), strict=True
        ):
            if _is_answer(outcome, self._sameness):
                self.inputs.append(item)
                self._expected.append(outcome)
            else:
                self.skipped += 1
                self._failure = self._failure or outcome.failure

    def findings(self, maker: Maker) -> Iterable[Finding]:
        candidates = self._task.candidates
        if not self.inputs:
            note = "the reference answered none of the inputs"
            if failure := self._failure:
                note += shorten(f": {failure.summary}", 120)
            yield from (Finding(candidate, Verdict.INCONCLUSIVE, 0, note=note) for candidate in candidates)
            return
        outcomes = self._task.harness.run(self._runner, self._task.programs, self.inputs, patience=_BRIEFLY)
        self._in_place = {
            it.program: returns_only_none(row) for it, row in zip(candidates, outcomes, strict=True)
        }
        self._in_place[None] = returns_only_none(self._expected)
        results = Results([[index] for index in (_REFERENCE, *self._candidates)])
        results.add(self.inputs, [self._expected, *outcomes])
        clusters = find_clusters(results, self._sameness)
        reference = next(cluster for cluster in clusters if _REFERENCE in cluster.members)
        # Candidates with calls cut short are clusters of one, but those that did the same share a search.
        alike: dict[tuple[int, ...], list[Cluster]] = {}
        for cluster in clusters:
            alike.setdefault(cluster.answers, []).append(cluster)
        for group in alike.values():
            members = [
                self._candidates[at] for cluster in group for at in cluster.members if at != _REFERENCE
            ]
            yield from self._investigate(members, group[0], reference, maker)

    def _investigate(
        self, members: list[Candidate], cluster: Cluster, reference: Cluster, maker: Maker
    ) -> Iterable[Finding]:
        def plainness(position: int) -> object:
            hangs = cluster.outcomes[position].kind in (Kind.TIMEOUT, Kind.UNKNOWN)
            return hangs, self.inputs[position].strangeness, maker.complexity(self.inputs[position])

        unlike = [
            at
            for at, answer in enumerate(cluster.answers)
            if answer != reference.answers[at] or answer == ALONE
        ]
        cut = {at for at in unlike if cluster.outcomes[at].kind is Kind.UNKNOWN}
        differing = [
            at
            for at in unlike
            if at not in cut
            and not same_outcomes(cluster.outcomes[at], reference.outcomes[at], self._sameness)
        ]
        differing.sort(key=plainness)  # type: ignore[arg-type]
        suspects = [self.inputs[at] for at in differing[:_MOST_CONFIRMATIONS] + sorted(cut)[:1]]
        if (
            differing
            and members
            and cluster.loads
            and cluster.outcomes[differing[0]].kind is not Kind.TIMEOUT
        ):
            program = members[0].program
            suspects.insert(0, shrink(suspects[0], maker, lambda options: self._differing(program, options)))
        compared = len(self.inputs) - len(cut)
        for item in suspects:
            confirmed = self._confirm(members, item) if members else {}
            yield from (
                Finding(it, Verdict.DIFFERS, compared, confirmed[it.index])
                for it in members
                if it.index in confirmed
            )
            members = [member for member in members if member.index not in confirmed]
        note = (
            "it differed, but not again in a fresh process: it may keep state or be random"
            if differing
            else ""
        )
        note = note or ("" if compared else "every call was cut short; try --full-timeouts")
        verdict = Verdict.INCONCLUSIVE if note else Verdict.NO_DIFFERENCE_FOUND
        yield from (Finding(member, verdict, compared, note=note) for member in members)

    def _as_compared(self, program: Program | None, row: Row) -> Row:
        return list(map(as_effects, row)) if self._in_place[program] else row

    def _differing(self, program: Program, options: list[Case]) -> list[bool]:
        expected = self._as_compared(None, self._task.run_reference(self._runner, options, _BRIEFLY))
        got = self._as_compared(
            program, self._task.harness.run(self._runner, [program], options, patience=_BRIEFLY)[0]
        )
        return [
            one.kind not in (Kind.UNKNOWN, Kind.TIMEOUT)
            and other.kind is Kind.VALUE
            and not same_outcomes(one, other, self._sameness)
            for one, other in zip(got, expected, strict=True)
        ]

    def _confirm(self, members: list[Candidate], item: Case) -> dict[int, Contrast]:
        """Runs the input alone, in fresh processes, with the full time."""
        alone = [item]
        [expected] = self._as_compared(None, self._task.run_reference(self._runner, alone))
        if not _is_answer(expected, self._sameness):
            return {}
        rows = self._task.harness.run(self._runner, [it.program for it in members], alone, details=True)
        contrasts = {
            member.index: contrast(item, expected, self._as_compared(member.program, row)[0], self._sameness)
            for member, row in zip(members, rows, strict=True)
        }
        return {index: found for index, found in contrasts.items() if found.differs}


def _diff_probes(task: Task, sameness: Sameness, runner: Runner) -> Differences:
    """A probe that the reference fails does not apply to it, and stands on its own asserts."""
    assert task.reference
    probes = task.inputs
    expected = task.run_reference(runner, probes)
    applies = [_is_answer(outcome, sameness) for outcome in expected]
    rows = task.harness.run(runner, task.programs, probes, details=True)
    findings = []
    for candidate, row in zip(task.candidates, rows, strict=True):
        contrasts = [
            contrast(probe, wanted, got, sameness)
            if comparable
            else Contrast(probe, wanted, got, differs=got.kind is not Kind.VALUE)
            for probe, wanted, got, comparable in zip(probes, expected, row, applies, strict=True)
        ]
        first = next((found for found in contrasts if found.differs), None)
        verdict = Verdict.DIFFERS if first else Verdict.NO_DIFFERENCE_FOUND
        findings.append(Finding(candidate, verdict, len(probes), first, contrasts))
    return Differences(
        None,
        task.reference,
        findings,
        sum(applies),
        applies.count(False),
        False,
        runner.isolation(task.harness),
    )
