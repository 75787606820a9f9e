"""Fits a family on one file of cases, and runs the frozen program on that file and another."""

import builtins
import keyword
import math
import statistics
import sys
from dataclasses import replace
from typing import Any, NamedTuple

from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.errors import NoIsolationError, UsageError, require_extra
from behavsel_cli.features.fit.cases import CaseSet, read_cases
from behavsel_cli.features.fit.options import FitOptions
from behavsel_cli.features.fit.records import Family, Fit, Frozen, Score, Scores
from behavsel_cli.features.fit.result import FitResult
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Relation
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import render
from behavsel_cli.report.refusal import RefusedError
from behavsel_cli.sandbox.runner import Runner

MOST_COMPONENTS = 200


class _Point(NamedTuple):
    input: Case
    vector: tuple[float, ...]
    answer: Any  # A float, or a list of them.
    packed: bool  # The vector is one argument.

    @property
    def shape(self) -> tuple[bool, int, int]:
        return self.packed, len(self.vector), len(self.answer) if type(self.answer) is list else 0


def fit(family: Family, request: FitOptions, runner: Runner) -> Fit:
    if request.degree and family is not Family.POLYNOMIAL:
        raise UsageError(f"--degree is for polynomial, not for {family}.")
    require_extra("fit", "`fit`")
    from behavsel_cli.features.fit.freezing import control_program

    given = read_cases(request.train, "train")
    train = _points(given, family)
    holdout = _points(read_cases(request.holdout, "holdout", given.headings), family)
    _check_together(train, holdout)
    entry = _checked_name(request.entry or given.entry or "f")
    frozen = _freeze(family, request, train, entry, given.place)
    control = control_program([case.answer for case in train], entry)
    result = Fit(family, entry, frozen, control, request.sameness, None, None)
    inputs = [case.input for case in train + holdout]
    harness = FunctionHarness(entry)
    try:
        row, control_row = harness.run(runner, [Program(frozen.program), Program(control)], inputs)
    except NoIsolationError as error:
        raise RefusedError(error.cause, FitResult(replace(result, refusal=str(error)))) from None
    scores = Scores(
        _score(train, row[: len(train)], request.sameness),
        _score(holdout, row[len(train) :], request.sameness),
        _score(holdout, control_row[len(train) :], request.sameness),
    )
    return replace(result, isolation=runner.isolation(harness), scores=scores)


def _freeze(family: Family, request: FitOptions, train: list[_Point], entry: str, place: str) -> Frozen:
    from behavsel_cli.features.fit.freezing import freeze_affine, freeze_curve

    common = (entry, request.sameness, place)
    if family is Family.AFFINE_VEC:
        vectors, answers = [list(case.vector) for case in train], [case.answer for case in train]
        return freeze_affine(vectors, answers, train[0].packed, *common)
    return freeze_curve(family, request.degree, [(c.vector[0], c.answer) for c in train], *common)


def _checked_name(entry: str) -> str:
    if not entry.isidentifier() or keyword.iskeyword(entry) or entry == "math" or hasattr(builtins, entry):
        raise UsageError(
            f"The function can't be named {entry!r}. Give a plain, unused name with --entry NAME."
        )
    return entry


def _points(given: CaseSet, family: Family) -> list[_Point]:
    if not given.cases:
        raise UsageError(
            f"{given.place}: too few cases: there are none. Write each as: - {{args: [2], expect: 7}}"
        )
    return [_point(item, family) for item in given.cases]


def _point(item: Case, family: Family) -> _Point:
    if (
        [example.relation for example in item.examples] != [Relation.EQUALS]
        or not isinstance(item.call, Arguments)
        or item.call.kwargs
        or not item.call.args
    ):
        raise UsageError(
            f"{item.place}: a case needs `args` and `expect` alone, as in {{args: [2], expect: 7}}"
        )
    answer, of_vectors = item.examples[0].value, family is Family.AFFINE_VEC
    packed = of_vectors and len(item.call.args) == 1 and type(item.call.args[0]) in (list, tuple)
    if len(item.call.args) > 1 and not of_vectors:
        raise UsageError(f"{item.place}: {family} takes one number. For several, use affine_vec.")
    vector = _numbers(item.call.args[0] if packed else item.call.args, item.place)
    if of_vectors and type(answer) in (list, tuple):
        return _Point(item, vector, list(_numbers(answer, item.place)), packed)
    return _Point(item, vector, _numbers([answer], item.place)[0], packed)


def _numbers(values: Any, place: str) -> tuple[float, ...]:
    if not 0 < len(values) <= MOST_COMPONENTS:
        raise UsageError(f"{place}: a vector must have from 1 to {MOST_COMPONENTS} components.")
    for value in values:
        if type(value) not in (int, float) or not abs(value) <= sys.float_info.max:
            raise UsageError(f"{place}: {render(value, 40)} is not a finite number.")
    return tuple(map(float, values))


def _check_together(train: list[_Point], holdout: list[_Point]) -> None:
    for case in train + holdout:
        if case.shape != train[0].shape:
            raise UsageError(
                f"{case.input.place}: this case's argument or answer has another shape than the one at "
                f"{train[0].input.place}. Give every case the same."
            )
    trained = {case.vector: case.input.place for case in train}
    for case in holdout:
        if case.vector in trained:
            raise UsageError(
                f"{case.input.place}: {case.input.call_text(None, 60)} is in both files (also at "
                f"{trained[case.vector]}). A held-out case must be new: remove it from one."
            )


def _score(cases: list[_Point], row: Row, sameness: Sameness) -> Score:
    pairs = list(zip(cases, row, strict=True))
    misses = [
        (case.input, outcome)
        for case, outcome in pairs
        if outcome.failure or misses_example(outcome, case.input, sameness)
    ]
    answers = [_components(case.answer) for case in cases]
    errors = [
        got - wanted if type(got) is float else math.inf
        for answer, outcome in zip(answers, row, strict=True)
        for got, wanted in zip(_components(outcome.value), answer, strict=False)
    ]
    residual = math.hypot(*errors)  # Which, unlike a sum of squares, does not overflow.
    if not math.isfinite(residual):
        return Score(len(cases), misses, None, None, None)
    columns = list(zip(*answers, strict=True))
    means = list(map(statistics.mean, columns))
    spread = math.hypot(*(it - mean for column, mean in zip(columns, means, strict=True) for it in column))
    r2 = 1 - (residual / spread) * (residual / spread) if spread else math.nan
    rmse = residual / math.sqrt(len(errors))
    return Score(len(cases), misses, max(map(abs, errors)), rmse, r2 if math.isfinite(r2) else None)


def _components(value: Any) -> list[Any]:
    return value if type(value) is list else [value]
