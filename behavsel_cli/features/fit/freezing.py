"""Fits a family to training cases, and writes the coefficients into a plain Python function."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from behavsel_cli.errors import UsageError
from behavsel_cli.features.fit.families import FORMS, Form
from behavsel_cli.features.fit.records import Family, Frozen
from behavsel_cli.features.fit.regression import Numbers, Points, equilibrated, linear_fit, matrix
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted

_ROUNDING_ERROR = 1e-13


class _Attempt(NamedTuple):
    coefficients: list[float]
    fits: bool
    error: float  # Infinite if the form gives no number for some input.


def _attempt(
    solve: Callable[[Numbers], Sequence[float]],
    predict: Callable[..., Numbers],
    y: Numbers,
    sameness: Sameness,
) -> _Attempt:
    """Ordinary least squares; if that misses a case, weighted by what each case allows."""
    allowed = np.maximum(sameness.rtol * np.abs(y), max(sameness.atol, 1e-300))
    attempts = []
    for weights in (np.ones(len(y)), np.maximum(allowed.min() / allowed, 1e-100)):
        coefficients = _tidied([float(value) for value in solve(weights)], predict, y, allowed)
        errors = np.abs(predict(*coefficients) - y)
        finite = np.isfinite(errors).all() and np.isfinite(coefficients).all()
        error = float(np.hypot.reduce(errors)) if finite else np.inf
        attempts.append(_Attempt(coefficients, bool(finite and (errors <= allowed).all()), error))
        if attempts[-1].fits:
            return attempts[-1]
    return attempts[0]


def _tidied(
    coefficients: list[float], predict: Callable[..., Numbers], y: Numbers, allowed: Numbers
) -> list[float]:
    """With the fewest digits that fit as well: 3.0, not 2.9999999999999996."""
    errors = np.abs(predict(*coefficients) - y)
    noise = np.minimum(_ROUNDING_ERROR * np.maximum(np.abs(y), np.median(np.abs(y))), allowed / 10)
    for digits in range(1, 14):
        for rounded in (
            [round(value, digits) + 0.0 for value in coefficients],
            [float(f"{value:.{digits}g}") for value in coefficients],
        ):
            if (np.abs(predict(*rounded) - y) <= errors + noise).all():
                return rounded
    return coefficients


def _program(entry: str, parameters: str, lines: Sequence[str]) -> str:
    imports = "import math\n\n\n" * any("math." in line for line in lines)
    return f"{imports}def {entry}({parameters}):\n" + "".join(f"    {line}\n" for line in lines)


def _too_few(place: str, family: Family, distinct: int, unknowns: int) -> UsageError:
    return UsageError(
        f"{place}: too few cases. {family} has {unknowns} coefficients to find, but the file has only "
        f"{counted(distinct, 'different input')}. Add cases."
    )


def _undetermined(place: str, family: Family, cause: str) -> UsageError:
    return UsageError(
        f"{place}: these cases can't determine the coefficients of {family}: {cause}. "
        "Add cases, or choose a simpler family."
    )


@np.errstate(all="ignore")
def freeze_curve(
    family: Family,
    degree: int | None,
    pairs: list[tuple[float, float]],
    entry: str,
    sameness: Sameness,
    place: str,
) -> Frozen:
    """The simplest form that fits every case, or else the one that comes closest."""
    x, y = np.array(sorted(pairs)).T
    forms = FORMS[family][degree - 1 : degree] if degree else FORMS[family]
    distinct = len(np.unique(x))
    if distinct < forms[0].unknowns:
        raise _too_few(place, family, distinct, forms[0].unknowns)
    attempts: list[tuple[Form, _Attempt]] = []
    for form in forms:
        if form.unknowns > distinct:
            break
        attempt = _attempt(partial(_solve, form, x, y), partial(form.predict, x), y, sameness)
        attempts.append((form, attempt))
        if attempt.fits:
            if cause := form.lacks(Points(x, y, np.ones(len(x))), *attempt.coefficients):
                raise _undetermined(place, family, cause)
            break
    form, attempt = min(attempts, key=lambda pair: (not pair[1].fits, pair[1].error))
    if not np.isfinite(attempt.coefficients).all():
        raise _undetermined(place, family, "no finite coefficients come near them")
    coefficients = dict(zip(form.names.split(), attempt.coefficients, strict=True))
    lines = [f"{name} = {value!r}" for name, value in coefficients.items()]
    return Frozen(coefficients, _program(entry, "x", [*lines, *form.body]))


def _solve(form: Form, x: Numbers, y: Numbers, weights: Numbers) -> Sequence[float]:
    return form.solve(Points(x, y, weights))


@np.errstate(all="ignore")
def freeze_affine(
    vectors: list[list[float]], answers: list[Any], packed: bool, entry: str, sameness: Sameness, place: str
) -> Frozen:
    """`packed` means that the function takes one list. An answer is a number, or a list of them."""
    x, y = np.array(vectors), np.array(answers)
    width, distinct = x.shape[1], len(np.unique(x, axis=0))
    if distinct <= width:
        raise _too_few(place, Family.AFFINE_VEC, distinct, width + 1)
    design = matrix([*x.T, 1])
    if np.linalg.matrix_rank(equilibrated(design)[0], tol=1e-12 * len(x) ** 0.5) <= width:
        raise _undetermined(place, Family.AFFINE_VEC, "a component is constant, or follows from the others")
    rows = [
        _attempt(
            partial(linear_fit, design, column), lambda *row: design @ row, column, sameness
        ).coefficients
        for column in y.reshape(len(y), -1).T
    ]
    if not np.isfinite(rows).all():
        raise _undetermined(place, Family.AFFINE_VEC, "no finite coefficients come near them")
    coefficients: dict[str, float] = {}
    sums = []
    for output, row in enumerate(rows):
        suffix = f"_{output}" * (y.ndim > 1)
        names = [*(f"w{at}{suffix}" for at in range(width)), f"b{suffix}"]
        coefficients |= dict(zip(names, row, strict=True))
        sums.append(" + ".join([*(f"{name} * x{at}" for at, name in enumerate(names[:-1])), names[-1]]))
    components = ", ".join(f"x{at}" for at in range(width))
    lines = [f"[{components}] = x"] * packed + [f"{name} = {value!r}" for name, value in coefficients.items()]
    lines.append(f"return [{', '.join(sums)}]" if y.ndim > 1 else f"return {sums[0]}")
    return Frozen(coefficients, _program(entry, "x" if packed else components, lines))


def control_program(answers: list[Any], entry: str) -> str:
    """Always predicts the mean."""
    mean = np.sum(np.array(answers) / len(answers), axis=0)
    return _program(entry, "*x", [f"return {mean.tolist()!r}"])
