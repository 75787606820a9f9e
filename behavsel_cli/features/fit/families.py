"""The families of one number. Each lists its forms, simplest first."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import combinations, product
from typing import Any

import numpy as np

from behavsel_cli.features.fit.records import Family
from behavsel_cli.features.fit.regression import (
    Numbers,
    Points,
    equilibrated,
    linear_fit,
    matrix,
    separable_fit,
)

_NEGLIGIBLE = 1e-9
_RATES = [sign * size for size in np.geomspace(0.02, 300, 20) for sign in (1, -1)]


@dataclass(frozen=True)
class Form:
    names: str
    body: tuple[str, ...]  # The function's lines after its coefficients.
    predict: Callable[..., Numbers]  # From x and the coefficients.
    solve: Callable[[Points], Sequence[float]]
    lacks: Callable[..., str] = lambda *_: ""  # From the points and coefficients: what leaves some free.
    scale_free: bool = False  # Multiplying all the coefficients changes nothing, so one is fixed.

    @property
    def unknowns(self) -> int:
        return len(self.names.split()) - self.scale_free


def _polynomial(degree: int, points: Points) -> list[float]:
    # Around the middle of the inputs, where powers of x are far from parallel.
    middle = np.polynomial.Polynomial([-(points.x[0] + points.x[-1]) / 2, 1])
    design = np.vander(middle(points.x), degree + 1, increasing=True)
    expanded = np.polynomial.Polynomial(linear_fit(design, points.y, points.weights))(middle).coef
    return [*expanded, *[0.0] * degree][degree::-1]


def _polynomial_form(names: str, expression: str) -> Form:
    degree = len(names.split()) - 1
    return Form(
        names, (f"return {expression}",), lambda x, *c: np.polyval(c, x), partial(_polynomial, degree)
    )


def _power(offset: bool, points: Points) -> list[float]:
    whole = points.x[0] < 0  # A negative number has only whole powers.
    starts = [[power] for power in (range(-12, 13) if whole else np.arange(-8, 12, 0.25))]
    [b], [a, *c] = separable_fit(lambda x, b: [x ** float(b), *[1] * offset], starts, points, not whole)
    return [a, b, *c]


def _exponential(offset: bool, points: Points) -> list[float]:
    middle = (points.x[0] + points.x[-1]) / 2
    starts = [[rate / points.span] for rate in _RATES]
    [b], [a, *c] = separable_fit(lambda x, b: [np.exp(b * (x - middle)), *[1] * offset], starts, points)
    return [a * np.exp(-b * middle), b, *c]


def _log(points: Points) -> Any:
    return linear_fit(matrix([np.log(points.x), 1]), points.y, points.weights)


def _shifted_log(points: Points) -> list[float]:
    low = points.x[0]
    starts = [[np.log(points.span * gap)] for gap in np.geomspace(1e-8, 1e3, 30)]
    [gap], [a, b] = separable_fit(lambda x, gap: [np.log(x - low + np.exp(gap)), 1], starts, points)
    return [a, b, np.exp(gap) - low]


def _logistic(x: Numbers, k: float, x0: float) -> Numbers:
    return np.exp(-np.logaddexp(0, -k * (x - x0)))


def _sigmoid(offset: bool, points: Points) -> list[float]:
    low, span = points.x[0], points.span
    rates = [rate / span for rate in _RATES[16::3]]
    middles = [-span / 4, *(points.knots(15) - low), span * 5 / 4]
    (k, x0), [a, *c] = separable_fit(
        lambda x, k, x0: [_logistic(x - low, k, x0), *[1] * offset], product(rates, middles), points
    )
    if offset and k < 0:  # The same curve, written the usual way round.
        a, k, c = -a, -k, [c[0] + a]
    return [a, k, x0 + low, *c]


def _sigmoid_lacks(points: Points, a: float, k: float, x0: float, c: float = 0) -> str:
    height = _logistic(np.unique(points.x), k, x0)
    rising = (height > _NEGLIGIBLE) & (height < 1 - _NEGLIGIBLE)
    return _if_flat(points) or "fewer than two inputs lie on the slope" * bool(rising.sum() < 2)


def _clamp(points: Points) -> list[float]:
    x, y, weights = points
    low, high = y.min(), y.max()
    for _ in range(10):
        below, above = x < low, x > high
        low = np.average(y[below], weights=weights[below] ** 2) if below.any() else low
        high = np.average(y[above], weights=weights[above] ** 2) if above.any() else high
    return [low, high]


def _scaled_clamp(points: Points) -> list[float]:
    x, y, _ = points
    starts = list(combinations(points.knots(24), 2))
    if len(sloping := np.flatnonzero((y != y[0]) & (y != y[-1]))):  # Exact data shows where the plateaus end.
        starts.append((x[sloping[0] - 1 :][:2].mean(), x[sloping[-1] :][:2].mean()))
    knots, [a, b] = separable_fit(lambda x, *knots: [np.clip(x, min(knots), max(knots)), 1], starts, points)
    return [a, b, *sorted(a * knot + b for knot in knots)]


def _clamp_lacks(points: Points, a: float, b: float, low: float, high: float) -> str:
    line, margin = a * np.unique(points.x) + b, _NEGLIGIBLE * max(abs(low), abs(high))
    below, above = line < low - margin, line > high + margin
    if not below.any() or not above.any():
        return _if_flat(points) or f"no input lies past the {'upper' if below.any() else 'lower'} bound"
    between = (line > low + margin) & (line < high - margin)
    return "fewer than two inputs lie between the bounds" * bool((a, b) != (1, 0) and between.sum() < 2)


def _rational(points: Points) -> list[float]:
    x, y, weights = points
    # y (c x + d) = a x + b is linear in all four. Its solution is exact for exact data, and else a start.
    design, scales = equilibrated(matrix([x, 1, -x * y, -y]) * weights[:, None])
    padded = np.vstack([np.nan_to_num(design), np.zeros((1, 4))])
    a, b, c, d = np.linalg.svd(padded, full_matrices=False)[2][-1] / scales
    if abs(c) * np.abs(x).max() <= 1e-12 * abs(d):
        return [a / d, b / d, 0, 1]
    gaps = points.span * np.geomspace(0.01, 100, 9)
    starts = [[d / c], *([-pole] for pole in (*(x[0] - gaps), *(x[-1] + gaps)))]
    [d], [a, b] = separable_fit(lambda x, d: [x / (x + d), 1 / (x + d)], starts, points)
    return [a, b, 1, d]


def _hinge(x: Numbers, x0: float) -> list[Any]:
    return [1, np.minimum(x - x0, 0), np.maximum(x - x0, 0)]


def _piecewise(points: Points) -> list[float]:
    [x0], linear = separable_fit(_hinge, [[knot] for knot in points.knots(100)], points)
    return [x0, *linear]


def _piecewise_lacks(points: Points, x0: float, y0: float, left: float, right: float) -> str:
    if abs(left - right) * points.span <= _NEGLIGIBLE * np.abs(points.y).max():
        return "they lie on one straight line, so the bend could be anywhere"
    steps, margin = np.unique(points.x) - x0, _NEGLIGIBLE * points.span
    return "the bend needs two inputs on each side" * bool(min(sum(steps < -margin), sum(steps > margin)) < 2)


def _if_flat(points: Points, *_: float) -> str:
    return "the answers are all the same" * bool(np.ptp(points.y) == 0)


def _if_zero(points: Points, *_: float) -> str:
    return "the answers are all 0" * bool(not points.y.any())


def _power_lacks(points: Points, *coefficients: float) -> str:
    sizes = np.unique(np.abs(points.x[points.x != 0]))
    return _if_zero(points) or "the inputs need two different sizes other than 0" * (len(sizes) < 2)


_LINE = _polynomial_form("a b", "a * x + b")
# Two ways to write one value, so that `exp` never overflows.
_LOGISTIC = ("z = k * (x - x0)", "s = 1 / (1 + math.exp(-z)) if z > 0 else math.exp(z) / (1 + math.exp(z))")

FORMS: dict[Family, list[Form]] = {
    Family.LINEAR: [_LINE],
    Family.POLYNOMIAL: [
        _LINE,
        _polynomial_form("a b c", "(a * x + b) * x + c"),
        _polynomial_form("a b c d", "((a * x + b) * x + c) * x + d"),
    ],
    Family.POWER: [
        Form(
            "a b",
            ("return a * math.pow(x, b)",),
            lambda x, a, b: a * x**b,
            partial(_power, False),
            _power_lacks,
        ),
        Form(
            "a b c",
            ("return a * math.pow(x, b) + c",),
            lambda x, a, b, c: a * x**b + c,
            partial(_power, True),
            _power_lacks,
        ),
    ],
    Family.CLAMP: [
        Form(
            "low high",
            ("return min(max(float(x), low), high)",),
            np.clip,
            _clamp,
            lambda points, low, high: _clamp_lacks(points, 1, 0, low, high),
        ),
        Form(
            "a b low high",
            ("return min(max(a * x + b, low), high)",),
            lambda x, a, b, low, high: np.clip(a * x + b, low, high),
            _scaled_clamp,
            _clamp_lacks,
        ),
    ],
    Family.RATIONAL: [
        Form(
            "a b c d",
            ("return (a * x + b) / (c * x + d)",),
            lambda x, a, b, c, d: (a * x + b) / (c * x + d),
            _rational,
            _if_flat,
            scale_free=True,
        ),
    ],
    Family.PIECEWISE_LINEAR: [
        Form(
            "x0 y0 left right",
            ("return y0 + (left if x < x0 else right) * (x - x0)",),
            lambda x, x0, *linear: matrix(_hinge(x, x0)) @ linear,
            _piecewise,
            _piecewise_lacks,
        ),
    ],
    Family.EXPONENTIAL: [
        Form(
            "a b",
            ("return a * math.exp(b * x)",),
            lambda x, a, b: a * np.exp(b * x),
            partial(_exponential, False),
            _if_zero,
        ),
        Form(
            "a b c",
            ("return a * math.exp(b * x) + c",),
            lambda x, a, b, c: a * np.exp(b * x) + c,
            partial(_exponential, True),
        ),
    ],
    Family.LOG: [
        Form("a b", ("return a * math.log(x) + b",), lambda x, a, b: a * np.log(x) + b, _log),
        Form(
            "a b c",
            ("return a * math.log(x + c) + b",),
            lambda x, a, b, c: a * np.log(x + c) + b,
            _shifted_log,
            _if_flat,
        ),
    ],
    Family.SCALED_SIGMOID: [
        Form(
            "a k x0",
            (*_LOGISTIC, "return a * s"),
            lambda x, a, k, x0: a * _logistic(x, k, x0),
            partial(_sigmoid, False),
            _sigmoid_lacks,
        ),
        Form(
            "a k x0 c",
            (*_LOGISTIC, "return a * s + c"),
            lambda x, a, k, x0, c: a * _logistic(x, k, x0) + c,
            partial(_sigmoid, True),
            _sigmoid_lacks,
        ),
    ],
}
