"""Searches for inputs on which candidates depart from a reference."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

from behavsel_cli.behaviour.clusters import find_clusters
from behavsel_cli.behaviour.difference import contrast
from behavsel_cli.behaviour.effects import as_effects, returns_only_none
from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.load.domains import parse_domains
from behavsel_cli.load.entry import parameter_names
from behavsel_cli.model.differences import Contrast, Differences, Finding, Verdict
from behavsel_cli.model.inputs import Domain, Input, Sameness
from behavsel_cli.model.outcomes import Failure, Kind, Outcome, Row
from behavsel_cli.model.programs import CallKind, Candidate, Program
from behavsel_cli.model.results import ALONE, Cluster
from behavsel_cli.model.tasks import Strategy, Task
from behavsel_cli.model.values import shorten
from behavsel_cli.probe import domains as domain_points
from behavsel_cli.probe.shrinking import complexity, shrink, simpler_arguments
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.extra_inputs import generate, maker_for
from behavsel_cli.workflows.tasks import run_reference

GENERATED_FOR_DIFF = 500
_MOST_CONFIRMATIONS = 4
_REFERENCE = -1
Simpler = Callable[[Input], Iterable[Input]]


def diff(task: Task, strategy: Strategy, domains: Sequence[str], most: int, runner: Runner) -> Differences:
    assert task.reference
    if task.harness.kind is CallKind.PROBE:
        return _diff_probes(task, strategy.sameness, runner)
    search = _Search(task, strategy.sameness, runner)
    search.add(task.inputs)
    space = _space(domains, task) if domains else []
    if space:
        search.add(domain_points.domain_inputs(space, most, runner.settings.seed), briefly=True)
    count = strategy.extra if strategy.extra is not None else 0 if space else GENERATED_FOR_DIFF
    simpler: Simpler = lambda item: _simpler_in_domain(space, item)  # noqa: E731
    if count or not space:
        maker = maker_for(task, [task.reference.program], runner)
        groups = [[task.reference.program], [candidate.program for candidate in task.candidates]]
        search.add(generate(maker, count, groups, task, strategy.sameness, runner) if count else [])
        simpler = maker.simpler
    if not search.inputs and not search.skipped:
        run_reference(task, [Input()], runner)  # If it does not load, that is the cause to name.
        raise NoInputsError(tried_to_generate=bool(count))
    exhaustive = bool(space) and domain_points.domain_size(space) <= most
    findings = sorted(search.findings(simpler), key=lambda finding: finding.candidate.index)
    compared = len(search.inputs)
    return Differences(
        task.harness.entry, task.reference, findings, compared, search.skipped, exhaustive, runner.isolation
    )


def _space(domains: Sequence[str], task: Task) -> list[Domain]:
    """Arguments are passed by position, so only the last parameters can be left to their defaults."""
    assert task.reference
    parameters = parameter_names([task.reference], task.harness.entry or "")
    space = parse_domains(domains, parameters)
    for name, domain in zip(parameters, space, strict=False):
        if name != domain.name:
            raise UsageError(f"'{name}' comes before '{domain.name}', so it needs a --domain too.")
    return space


def _simpler_in_domain(space: Sequence[Domain], item: Input) -> Iterable[Input]:
    options = (
        Input(args, generated=True) for args in simpler_arguments(item.args) if len(args) == len(space)
    )
    return (option for option in options if domain_points.contains(space, option))


def _is_answer(outcome: Outcome, sameness: Sameness) -> bool:
    return outcome.kind is Kind.VALUE and same_outcomes(outcome, outcome, sameness)


class _Search:
    def __init__(self, task: Task, sameness: Sameness, runner: Runner) -> None:
        self._task, self._sameness, self._runner = task, sameness, runner
        self._candidates = {candidate.index: candidate for candidate in task.candidates}
        self._in_place: dict[Program | None, bool] = {}
        self.inputs: list[Input] = []  # Those that the reference answers.
        self._expected: Row = []
        self._tried: set[str] = set()
        self.skipped = 0
        self._failure: Failure | None = None  # The reference's first.

    def add(self, inputs: Sequence[Input], briefly: bool = False) -> None:
        new = {item.identity: item for item in inputs if item.identity not in self._tried}
        self._tried.update(new)
        plain = [
            replace(it, examples=(), guesses=(), generated=it.generated or briefly) for it in new.values()
        ]
        for item, outcome in zip(
            plain, run_reference(self._task, plain, self._runner, persist=True), strict=True
        ):
            if _is_answer(outcome, self._sameness):
                self.inputs.append(item)
                self._expected.append(outcome)
            else:
                self.skipped += 1
                self._failure = self._failure or outcome.failure

    def findings(self, simpler: Simpler) -> Iterable[Finding]:
        candidates = self._task.candidates
        if not self.inputs:
            note = "the reference answered none of the inputs"
            if failure := self._failure:
                note += shorten(f": {failure.summary}", 120)
            yield from (Finding(candidate, Verdict.INCONCLUSIVE, 0, note=note) for candidate in candidates)
            return
        outcomes = self._runner.run([it.program for it in candidates], self.inputs, self._task.harness)
        self._in_place = {
            it.program: returns_only_none(row) for it, row in zip(candidates, outcomes, strict=True)
        }
        self._in_place[None] = returns_only_none(self._expected)
        rows = {_REFERENCE: self._expected} | dict(zip(self._candidates, outcomes, strict=True))
        clusters = find_clusters(rows, self.inputs, self._sameness)
        reference = next(cluster for cluster in clusters if _REFERENCE in cluster.members)
        # Candidates with calls cut short are clusters of one, but those that did the same share a search.
        alike: dict[tuple[int, ...], list[Cluster]] = {}
        for cluster in clusters:
            alike.setdefault(cluster.answers, []).append(cluster)
        for group in alike.values():
            members = [
                self._candidates[at] for cluster in group for at in cluster.members if at != _REFERENCE
            ]
            yield from self._investigate(members, group[0], reference, simpler)

    def _investigate(
        self, members: list[Candidate], cluster: Cluster, reference: Cluster, simpler: Simpler
    ) -> Iterable[Finding]:
        def plainness(position: int) -> object:
            hangs = cluster.outcomes[position].kind in (Kind.TIMEOUT, Kind.UNKNOWN)
            return hangs, self.inputs[position].strangeness, complexity(self.inputs[position])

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
            suspects.insert(
                0, shrink(suspects[0], simpler, lambda options: self._differing(program, options))
            )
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

    def _differing(self, program: Program, options: list[Input]) -> list[bool]:
        expected = self._as_compared(None, run_reference(self._task, options, self._runner))
        got = self._as_compared(program, self._runner.run([program], options, self._task.harness)[0])
        return [
            one.kind not in (Kind.UNKNOWN, Kind.TIMEOUT)
            and other.kind is Kind.VALUE
            and not same_outcomes(one, other, self._sameness)
            for one, other in zip(got, expected, strict=True)
        ]

    def _confirm(self, members: list[Candidate], item: Input) -> dict[int, Contrast]:
        """Runs the input alone, in fresh processes, with the full time."""
        alone = [self._runner.with_full_time(item, self._task.harness)]
        [expected] = self._as_compared(None, run_reference(self._task, alone, self._runner))
        if not _is_answer(expected, self._sameness):
            return {}
        rows = self._runner.run(
            [member.program for member in members], alone, self._task.harness, details=True
        )
        contrasts = {
            member.index: contrast(item, expected, self._as_compared(member.program, row)[0], self._sameness)
            for member, row in zip(members, rows, strict=True)
        }
        return {index: found for index, found in contrasts.items() if found.differs}


def _diff_probes(task: Task, sameness: Sameness, runner: Runner) -> Differences:
    """A probe that the reference fails does not apply to it, and stands on its own asserts."""
    assert task.reference
    probes = runner.probes(task.harness, sameness)
    expected = run_reference(task, probes, runner)
    applies = [_is_answer(outcome, sameness) for outcome in expected]
    rows = runner.run(
        [candidate.program for candidate in task.candidates], probes, task.harness, details=True
    )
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
        None, task.reference, findings, sum(applies), applies.count(False), False, runner.isolation
    )
