"""Searches for inputs on which candidates depart from a reference."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.errors import NoInputsError, UsageError
from behavsel_cli.features.diff.comparing import Comparison, Subject
from behavsel_cli.features.diff.judging import ran_out
from behavsel_cli.features.diff.options import DiffOptions
from behavsel_cli.features.diff.records import Counterexample, Differences, Finding, Verdict
from behavsel_cli.features.diff.searching import Search
from behavsel_cli.inputs.making.domains import DomainMaker, domain_inputs, domain_size
from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.inputs.reading.domains import parse_domains
from behavsel_cli.model.cases import Case, Domain, Origin
from behavsel_cli.model.values import shorten
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.constants import constants_in
from behavsel_cli.tasks.entry import parameter_names
from behavsel_cli.tasks.scouting import maker_for
from behavsel_cli.tasks.task import Task

GENERATED, _GENERATED_PROCESSES = 1500, 500  # About a second's work, with or without a process for each.
_THRESHOLDS_IN_A_DRAW = 4  # One in this many of a domain's inputs may be spent on them.


def diff(task: Task, options: DiffOptions, runner: Runner, with_heavy: bool = True) -> Differences:
    """`task` is ready to run. Of the options, only `extra`, `domain` and `max_inputs` are read."""
    assert task.reference
    comparison = Comparison(task, runner)
    probes = [case for case in task.inputs if case.checks_itself]
    given = [case for case in task.inputs if not case.checks_itself]
    only_probes = bool(probes) and bool(task.harness.own_source)  # The user's code supplies every case.
    count = options.extra
    if count is None:
        usual = _GENERATED_PROCESSES if task.harness.process_per_call else GENERATED
        count = 0 if options.domain or only_probes else usual
    maker = None
    if count or options.domain or not only_probes:
        maker = maker_for(task, [task.reference.program], runner)
    given = _without_misquoted(given, comparison, task)
    if probes:
        comparison.probe(probes)
    whole_domain: list[Case] = []
    if options.domain:
        domains = _domains(options.domain, task)
        whole_domain = _search_domain(domains, given, options.max_inputs, task, comparison)
        maker = maker if count else DomainMaker(domains)
    if maker and count:
        Search(comparison, maker).generate(count, given, with_heavy)
    else:
        comparison.compare(given)
    if not comparison.tried:
        comparison.reference.check_loading()  # If it does not load, that is the cause to name.
        raise NoInputsError(tried_to_generate=bool(count))
    if maker:
        _shrink_all(comparison, maker)
    covered = all(case.identity in it.compared for it in comparison.subjects for case in whole_domain)
    findings = [
        finding
        for subject in comparison.subjects
        for finding in _findings(subject, comparison, bool(task.inputs) and _is_unusual(subject.found, maker))
    ]
    return Differences(
        entry=task.harness.entry,
        reference=task.reference,
        findings=sorted(findings, key=lambda finding: finding.candidate.index),
        cases=comparison.answered,
        skipped=comparison.skipped,
        exhaustive=bool(whole_domain) and covered,
        isolation=runner.isolation(task.harness),
    )


def _without_misquoted(cases: list[Case], comparison: Comparison, task: Task) -> list[Case]:
    """A statement's example can be wrong or misread. If the reference misses it, it is just an input."""
    quoted = [case for case in cases if case.origin is Origin.STATEMENT]
    outcomes = zip(quoted, comparison.reference.run(quoted), strict=True)
    wrong = {case for case, outcome in outcomes if misses_example(outcome, case, task.sameness)}
    return [replace(case, examples=()) if case in wrong else case for case in cases]


def _domains(written: Sequence[str] | Mapping[str, Sequence[Any]], task: Task) -> list[Domain]:
    """Arguments are passed by position, so only the last parameters can be left to their defaults."""
    assert task.reference
    parameters = parameter_names([task.reference], task.harness.entry or "")
    domains = parse_domains(written, parameters)
    for name, domain in zip(parameters, domains, strict=False):
        if name != domain.name:
            raise UsageError(f"'{name}' comes before '{domain.name}', so it needs a --domain too.")
    return domains


def _search_domain(
    domains: list[Domain], given: list[Case], most: int, task: Task, comparison: Comparison
) -> list[Case]:
    """Returns the domain's cases, if it is small enough to be tried whole."""
    reference = comparison.reference
    numbers = constants_in([reference.candidate.program, *task.programs], task.harness.entry or "").numbers
    seed = reference.runner.settings.seed
    if domain_size(domains) <= most:
        cases = domain_inputs(domains, most, seed)
        comparison.compare([*given, *cases])
        return cases
    reserved = most // _THRESHOLDS_IN_A_DRAW
    drawn = domain_inputs(domains, most - reserved, seed, numbers)
    comparison.compare([*given, *drawn])
    enough = comparison.tried + reserved
    search = Search(comparison, DomainMaker(domains))
    comparison.compare(search.at_thresholds([drawn[len(drawn) // 2], drawn[0]], reserved))
    if comparison.in_question:
        comparison.compare(domain_inputs(domains, most, seed + 1), most=enough - comparison.tried)
    return []


def _shrink_all(comparison: Comparison, maker: Maker) -> None:
    """Programs that fail alike usually shrink alike, so one's result is tried on the next."""
    replayer = comparison.replayer
    known: dict[tuple[str, str], Counterexample] = {}
    for subject in comparison.subjects:
        if (found := subject.found) and not found.input.checks_itself:
            key = found.calls_text(None), found.got.text()
            if key not in known:
                subject.found = known[key] = replayer.shrunk(subject.program, found, maker)
            elif known[key].input is not found.input:
                subject.found = replayer.first(subject.program, [known[key].input]) or found


def _is_unusual(found: Counterexample | None, maker: Maker | None) -> bool:
    """Size alone makes an input unusual if size is all that the candidate fails on."""
    if found and maker and maker.seeds and found.input.generated and ran_out(found.got):
        parts, size, _ = maker.complexity(found.input)
        given = [maker.complexity(it) for it in maker.seeds if not it.generated]
        if given and (parts > max(it[0] for it in given) or size > 2 * max(it[1] for it in given)):
            return True
    return found is not None and found.strangeness > 0


def _findings(subject: Subject, comparison: Comparison, unusual: bool) -> Iterator[Finding]:
    found = subject.found
    note = "" if found else _doubt(subject, comparison)
    verdict = Verdict.DIFFERS if found else Verdict.INCONCLUSIVE if note else Verdict.NO_DIFFERENCE_FOUND
    for candidate in subject.candidates:
        own = found
        if (
            found
            and found.got.failure
            and found.got.failure.frames
            and candidate.program is not subject.program
            and not subject.probes
        ):
            # Twins differ in their lines.
            own = comparison.replayer.first(candidate.program, [*found.earlier, found.input]) or found
        yield Finding(candidate, verdict, len(subject.compared), own, subject.probes, note, unusual)


def _doubt(subject: Subject, comparison: Comparison) -> str:
    if subject.unrepeatable:
        return "it differed, but not in the same way twice: a program may depend on chance or the clock"
    if subject.compared:
        return ""
    if comparison.answered:
        return "every result was too large to compare"
    cause = shorten(f": {comparison.first_failure.summary}", 120) if comparison.first_failure else ""
    return f"the reference answered none of the inputs{cause}"
