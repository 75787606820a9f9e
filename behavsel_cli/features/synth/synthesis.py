"""Fills a sketch's holes: reads the files, asks the oracle, and runs the search."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from time import monotonic
from typing import Any

from behavsel_cli.errors import NoIsolationError, UsageError, require_extra
from behavsel_cli.features.synth.checking import Checker
from behavsel_cli.features.synth.engines import Engines
from behavsel_cli.features.synth.enumeration import Enumeration
from behavsel_cli.features.synth.loop import Loop
from behavsel_cli.features.synth.options import SynthOptions
from behavsel_cli.features.synth.oracle import Oracle, inputs_to_check, is_within, merged_rows
from behavsel_cli.features.synth.records import Answered, Boundary, Engine, Sketch, Status, Synthesis
from behavsel_cli.features.synth.sifting import Sifter, sieve_harness
from behavsel_cli.features.synth.sketch import parse_range, parse_sketch
from behavsel_cli.features.synth.stops import Deadline, OutOfTime, UndecidedError
from behavsel_cli.inputs.reading.domains import parse_domains
from behavsel_cli.inputs.reading.inputs_file import InputsFile, load_inputs
from behavsel_cli.inputs.reading.text import read_source
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, Domain
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Patience
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.tasks import entry as entries
from behavsel_cli.tasks.candidates import load_candidate
from behavsel_cli.tasks.helpers import find_helpers

Notify = Callable[[str], None]


@dataclass(frozen=True)
class Problem:
    sketch: Sketch
    entry: str
    domains: list[Domain]
    table: dict[str, Case]  # By identity; only the rows within the domain.
    reference: Candidate | None
    reference_entry: str
    helpers: dict[str, bytes]  # The sketch's.
    reference_helpers: dict[str, bytes]


def load_problem(path: Path, sources: SynthOptions, notify: Notify) -> Problem:
    integers, domain_texts = sources.range, sources.domain or ()
    sketch = parse_sketch(read_source(path), str(path), parse_range(integers))
    first = Candidate(0, str(path), Program(sketch.filled(sketch.first_fill)))
    given = load_inputs(sources.inputs) if sources.inputs else InputsFile(None, [], frozenset())
    reference = _load_reference(sources.reference) if sources.reference else None
    if any(isinstance(row.call, Stdin) for row in given.inputs):
        raise UsageError(f"{sources.inputs}: a sketch is a function, so give `args` instead of `stdin`.")
    if not reference and not sources.inputs:
        raise UsageError("There is no oracle. Give --reference FILE, or --inputs FILE with `expect` values.")
    if not domain_texts and not sources.inputs:
        raise UsageError(
            "There are no inputs to check. Give --domain x=-10..10 for each argument, or --inputs."
        )
    entry = sources.entry or given.entry or entries.find_entry([first], given.called)
    entries.check_entry([first], entry)
    parameters = entries.parameter_names([first], entry)
    domains = _domains(domain_texts, parameters, first, entry)
    table = merged_rows(entries.fit_inputs(given.inputs, [first], entry)[0], parameters)
    within = {call: row for call, row in table.items() if not domains or is_within(domains, row)}
    if outside := len(table) - len(within):
        notify(f"Left out {counted(outside, 'input')} of {sources.inputs}: outside the domain.")
    hidden = [path, *filter(None, [sources.reference])]
    helpers = dict(find_helpers(path.parent, [first.program.source], hidden))
    if reference is None:
        return Problem(sketch, entry, domains, within, None, entry, helpers, {})
    theirs = dict(find_helpers(Path(reference.path).parent, [reference.program.source], hidden))
    if clashes := [name for name in theirs if helpers.get(name, theirs[name]) != theirs[name]]:
        raise UsageError(
            f"The sketch and the reference import different files named {clashes[0]}; rename one."
        )
    # A reference that does not compile fails with its own error when it is run.
    shares_name = reference.program.code is None or definitions_of(reference.program).may_have(entry)
    its_entry = entry if shares_name else entries.find_entry([reference])
    return Problem(sketch, entry, domains, within, reference, its_entry, helpers, theirs)


def _load_reference(path: Path) -> Candidate:
    reference = load_candidate(path)
    if reference.program.unreadable:
        raise UsageError(f"{path}: {reference.program.unreadable}")
    return reference


def _domains(
    texts: Sequence[str] | Mapping[str, Sequence[Any]],
    parameters: Sequence[str],
    first: Candidate,
    entry: str,
) -> list[Domain]:
    domains = parse_domains(texts, parameters)
    if domains:
        signature = definitions_of(first.program).functions[entry].signature
        named = [domain.name for domain in domains]
        for at, name in enumerate(parameters):
            required = signature.parameters[name].default is signature.empty
            if name not in named and (required or at < parameters.index(named[-1])):
                raise UsageError(f"'{name}' has no domain. Add one, as in --domain {name}=-10..10.")
    return domains


def synthesise(
    problem: Problem, settings: SynthOptions, sameness: Sameness, runner: Runner, notify: Notify
) -> Synthesis:
    if settings.spec is not None and not problem.domains:
        raise UsageError("--spec looks over a domain. Give --domain x=-10..10 for each argument.")
    if settings.spec is not None or settings.engine is Engine.Z3:
        require_extra("z3", "--engine z3" if settings.spec is None else "--spec")
    started = monotonic()
    search = _Search(problem, settings, sameness, runner)
    result = search.result
    try:
        result.status = search.run(notify)
    except NoIsolationError as error:
        result.status, result.reason = Status.REFUSED, str(error)
    except UndecidedError as error:
        result.status, result.reason = Status.INCONCLUSIVE, f"{error}."
    except OutOfTime:
        result.status, result.reason = Status.TIMEOUT, search.unfinished_work()
    if not result.rounds and result.status is Status.TIMEOUT:
        result.boundary = replace(result.boundary, compared=0, exhaustive=False)
    result.seconds = monotonic() - started
    return result


class _Search:
    def __init__(self, problem: Problem, settings: SynthOptions, sameness: Sameness, runner: Runner) -> None:
        self._problem, self._settings, self._sameness, self._runner = problem, settings, sameness, runner
        self._harness = sieve_harness(problem.helpers | problem.reference_helpers)
        self._deadline = Deadline(settings.max_time)
        self._enumeration: Enumeration | None = None
        self.result = Synthesis(problem.sketch, problem.entry)

    def _run(
        self,
        programs: Sequence[Program],
        inputs: Sequence[Case],
        entry: str,
        details: bool,
        patience: Patience,
    ) -> list[Row]:
        with self._deadline.enforced():
            return replace(self._harness, entry=entry).run(self._runner, programs, inputs, details, patience)

    def run(self, notify: Notify) -> Status:
        problem, result, runner = self._problem, self.result, self._runner
        sketch, entry, seed = problem.sketch, problem.entry, runner.settings.seed
        result.isolation = runner.isolation(self._harness)
        oracle = Oracle(problem.table, problem.reference, problem.reference_entry, self._sameness, self._run)
        inputs, size = inputs_to_check(
            problem.domains, [*problem.table.values()], self._settings.max_inputs, seed
        )
        result.boundary.size = size
        cases = oracle.ask(inputs)
        result.boundary = Boundary(size, len(inputs) == size, len(cases), len(inputs) - len(cases))
        breaking_inputs = self._spec(cases)
        if not cases:
            cause = (
                f"the reference gave {oracle.first_failure}" if oracle.first_failure else "none has an answer"
            )
            result.reason = f"No input was compared: {cause}."
            return Status.INCONCLUSIVE
        sifter = Sifter(sketch, entry, problem.helpers, self._sameness, runner.settings, self._run)
        checker = Checker(sketch, entry, cases, sifter.keeps_state, self._run, oracle.judge)
        timeout = runner.timeout(self._harness)
        self._enumeration = Enumeration(sketch, sifter, checker, runner.jobs, timeout)
        engines = Engines(sketch, entry, self._settings.engine, self._enumeration, self._deadline, notify)
        return Loop(result, engines, checker, oracle.ask, breaking_inputs).run(self._settings.max_iterations)

    def _spec(self, cases: list[Answered]) -> Callable[[str], Iterator[Case]] | None:
        if self._settings.spec is None:
            return None
        from behavsel_cli.features.synth.spec import Spec

        returns_boolean = {type(case.answers[0].value) for case in cases} == {bool}
        spec = Spec(self._settings.spec, self._problem.domains, returns_boolean)
        return lambda source: spec.breaking_inputs(source, self._problem.entry, self._deadline.at)

    def unfinished_work(self) -> str:
        text = f"The search was not finished in {self._settings.max_time:g} s. Raise --max-time"
        if slow := self._enumeration and self._enumeration.slow:
            return f"{text}, or lower --timeout: {counted(slow, 'slow fill')} had yet to run for that long."
        return f"{text}, or narrow --range."
