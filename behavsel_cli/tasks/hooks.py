"""Readies the user's generator, validator and checker, and tries them on the task's own examples."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import TypeVar

from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.hooks import AnswerChecker, Generator, Hook, Validator
from behavsel_cli.inputs.making.hooked import GeneratorMaker, ValidatedMaker
from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.inputs.reading.text import read_source
from behavsel_cli.model.cases import Case, Relation
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.helpers import find_helpers
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.task import Task

AnyHook = TypeVar("AnyHook", bound=Hook)
_SHOWN = 80
_TRIED_FIRST = 20  # Of the generator's inputs: if the validator allows none, one of the two is wrong.
_EDITOR_SEEDS = 10


def with_hooks(task: Task, sources: Sources, runner: Runner) -> Task:
    def load(kind: type[AnyHook]) -> AnyHook | None:
        given = getattr(sources, kind.role)
        return None if given is None else kind(_file(given, kind.role, task), task.harness, runner)

    generator, validator, checker = load(Generator), load(Validator), load(AnswerChecker)
    if generator and sources.driver is not None:
        raise UsageError("With --driver the probes are the only inputs: leave out --generator.")
    if validator:
        task = replace(task, inputs=_vetted(task.inputs, validator))
    if checker:
        _try_checker(task.inputs, checker)
        task = replace(task, sameness=replace(task.sameness, checker=checker))
    if generator or validator:
        task = replace(task, own_maker=partial(_maker, generator, validator, runner.settings.seed))
    return task


def _file(given: Path | str, role: str, task: Task) -> Candidate:
    if not isinstance(given, Path):
        return Candidate(0, role, Program(given))
    source = read_source(given)
    files = find_helpers(given.parent, [source], [Path(it.path) for it in task.candidates])
    return Candidate(0, str(given), Program(source, files=files))


def _named(case: Case) -> str:
    return case.call_text(None, _SHOWN) + (f" ({case.place})" if case.place else "")


def _vetted(cases: list[Case], validator: Validator) -> list[Case]:
    """Guesses may be wrong, and an example may say that a bad input raises."""
    kept = []
    for case, verdict in zip(cases, validator.judge([case.call for case in cases]), strict=True):
        if verdict.value is True or case.raises:
            kept.append(case)
        elif not case.doubtful:
            validator.refuse(f"rejects the given input {_named(case)}", verdict.failure, "Mend one of them.")
    return kept


def _try_checker(cases: list[Case], checker: AnswerChecker) -> None:
    answered = [
        (case, example.value)
        for case in cases
        for example in case.examples
        if example.relation is Relation.EQUALS and not (example.negated or example.through)
    ]
    verdicts = checker.judge([(case.call, answer, answer) for case, answer in answered])
    for (case, _), verdict in zip(answered, verdicts, strict=True):
        if verdict.value is not True:
            advice = "It must return True for a right answer."
            checker.refuse(f"rejects the given answer to {_named(case)}", verdict.failure, advice)


def _maker(
    generator: Generator | None,
    validator: Validator | None,
    seed: int,
    given: Sequence[Case],
    built_in: Callable[[Sequence[Case]], Maker],
) -> Maker:
    def allowed(cases: list[Case]) -> list[Case]:
        assert validator
        verdicts = validator.judge([case.call for case in cases])
        return [case for case, verdict in zip(cases, verdicts, strict=True) if verdict.value is True]

    if generator is None:
        usual = built_in(given)
        return ValidatedMaker(usual, allowed, lambda: usual)
    maker = GeneratorMaker(given, seed, generator.generate, generator.sized)
    if validator is None:
        return maker
    tried = GeneratorMaker((), seed, generator.generate, generator.sized).make(_TRIED_FIRST)
    if not (valid := allowed(tried) or allowed(maker.small)):
        [verdict] = validator.judge([tried[0].call])
        what = f"rejects every input that the generator makes, such as {_named(tried[0])}"
        validator.refuse(what, verdict.failure, "Mend one of them.")
    seeds = [Case(case.call) for case in valid[-_EDITOR_SEEDS:]]
    return ValidatedMaker(maker, allowed, lambda: built_in([*given, *seeds]))
