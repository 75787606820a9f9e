"""Fills a sketch's holes: asks the oracle, and runs the search."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from functools import partial
from pathlib import Path
from time import monotonic

from behavsel_cli.errors import NoIsolationError, UsageError, require_extra
from behavsel_cli.features.synth.checking import Checker
from behavsel_cli.features.synth.drawing import inputs_near, inputs_to_check
from behavsel_cli.features.synth.engines import Engines
from behavsel_cli.features.synth.enumeration import Enumeration
from behavsel_cli.features.synth.loop import Loop
from behavsel_cli.features.synth.options import SynthOptions
from behavsel_cli.features.synth.oracle import Oracle, RunReference, call_here
from behavsel_cli.features.synth.problem import Problem, load_problem
from behavsel_cli.features.synth.records import Answered, Boundary, Engine, Fill, Status, Synthesis
from behavsel_cli.features.synth.result import SynthResult
from behavsel_cli.features.synth.sifting import Sifter, sieve_harness
from behavsel_cli.features.synth.stops import Deadline, OutOfTime, UndecidedError
from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.values import counted
from behavsel_cli.report.refusal import RefusedError
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.sandbox.setup import Patience
from behavsel_cli.source.constants import constants_in
from behavsel_cli.tasks.reference import Reference

Notify = Callable[[str], None]
OpenRunner = Callable[[], AbstractContextManager[Runner]]


def fill_sketch(
    sketch: Path | str, options: SynthOptions, open_runner: OpenRunner, notify: Notify
) -> SynthResult:
    """It opens the runner itself: when time runs out, servers are left in mid-call and must be closed."""
    problem = load_problem(sketch, options, notify)
    if options.spec is not None and not problem.domains:
        raise UsageError("--spec looks over a domain. Give --domain x=-10..10 for each argument.")
    if options.spec is not None or options.engine == Engine.Z3:
        require_extra("z3", "--engine z3" if options.spec is None else "--spec")
    started = monotonic()
    result = Synthesis(problem.sketch, problem.entry)
    try:
        with open_runner() as runner:
            search = _Search(problem, options, runner, result)
            result.status = search.run(notify)
    except NoIsolationError as error:
        result.status, result.reason = Status.REFUSED, str(error)
        raise RefusedError(error.cause, SynthResult(result)) from None
    except UndecidedError as error:
        result.status, result.reason = Status.INCONCLUSIVE, f"{error}."
    except OutOfTime:
        result.status, result.reason = Status.TIMEOUT, search.unfinished_work()
    if not result.rounds and result.status is Status.TIMEOUT:
        result.boundary = replace(result.boundary, compared=0, exhaustive=False)
    result.seconds = monotonic() - started
    return SynthResult(result)


class _Search:
    def __init__(self, problem: Problem, settings: SynthOptions, runner: Runner, result: Synthesis) -> None:
        self._problem, self._settings, self._runner, self._result = problem, settings, runner, result
        self._harness = sieve_harness(problem.helpers)
        self._deadline = Deadline(settings.max_time)
        self._enumeration: Enumeration | None = None

    def _reference(self) -> RunReference | None:
        given = self._problem.reference
        if not isinstance(given, Candidate):
            return partial(call_here, given) if given else None
        reference = Reference(
            given, replace(self._harness, entry=self._problem.reference_entry), self._runner
        )
        return lambda cases: self._deadline.enforced(partial(reference.run, cases))

    def _inputs_near(self, keeps_state: bool, examples: Sequence[Case], fill: Fill) -> list[Case]:
        problem = self._problem
        if self._result.boundary.exhaustive or not problem.reference or keeps_state:
            return []  # With state, a call's answer depends on the calls before it.
        return inputs_near(problem.domains, examples, problem.sketch.values(fill))

    def _run(
        self,
        programs: Sequence[Program],
        inputs: Sequence[Case],
        entry: str,
        details: bool,
        patience: Patience,
    ) -> list[Row]:
        harness = replace(self._harness, entry=entry)
        return self._deadline.enforced(
            partial(harness.run, self._runner, programs, inputs, details, patience)
        )

    def run(self, notify: Notify) -> Status:
        problem, result, runner = self._problem, self._result, self._runner
        sketch, entry, seed = problem.sketch, problem.entry, runner.settings.seed
        result.isolation = runner.isolation(self._harness)
        oracle = Oracle(problem.table, self._reference(), self._settings.sameness())
        programs = [Program(sketch.filled(sketch.first_fill))]
        if isinstance(problem.reference, Candidate):
            programs.append(problem.reference.program)
        numbers = constants_in(programs, entry).numbers
        inputs, size = inputs_to_check(
            problem.domains, [*problem.table.values()], self._settings.max_inputs, seed, numbers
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
        oracle.set_scale(cases)
        sifter = Sifter(sketch, entry, problem.helpers, oracle.sameness, runner.settings, self._run)
        checker = Checker(sketch, entry, cases, sifter.keeps_state, self._run, oracle)
        timeout = runner.timeout(self._harness)
        self._enumeration = Enumeration(sketch, sifter, checker, runner.jobs, timeout)
        engines = Engines(
            sketch, entry, Engine(self._settings.engine), self._enumeration, self._deadline, notify
        )
        near = partial(self._inputs_near, sifter.keeps_state)
        return Loop(result, engines, checker, oracle.ask, near, breaking_inputs).run(
            self._settings.max_iterations
        )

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
