"""Least squares, to the precision that a tolerance of 1e-9 needs."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

Numbers = Any  # A NumPy array.
Basis = Callable[..., list[Any]]  # From x and the shape parameters, the terms that enter linearly.

_SAMPLE = 200
_REFINED_STARTS = 4
_EPSILON = 3e-16
_HUGE = 1e100


class Points(NamedTuple):
    """Sorted by x."""

    x: Numbers
    y: Numbers
    weights: Numbers

    @property
    def span(self) -> float:
        return float(self.x[-1] - self.x[0])

    def sample(self) -> "Points":
        chosen = np.unique(np.linspace(0, len(self.x) - 1, _SAMPLE).astype(int))
        return Points(*(column[chosen] for column in self))

    def knots(self, most: int) -> Numbers:
        """Places spread among the inputs, between neighbours."""
        distinct = np.unique(self.x)
        between = (distinct[1:] + distinct[:-1]) / 2
        return between[np.unique(np.linspace(0, len(between) - 1, most).astype(int))]


def matrix(terms: Sequence[Any]) -> Numbers:
    return np.column_stack(np.broadcast_arrays(*terms)).astype(float)


def equilibrated(design: Numbers) -> tuple[Numbers, Numbers]:
    """With columns of one size, and what each was divided by."""
    scales = np.abs(design).max(axis=0)
    scales[scales == 0] = 1
    return design / scales, scales


def linear_fit(design: Numbers, y: Numbers, weights: Numbers) -> Numbers:
    weighted, scales = equilibrated(design * weights[:, None])
    if not np.isfinite(weighted).all():
        return np.full(len(scales), np.nan)
    solution = np.linalg.lstsq(weighted, y * weights, rcond=None)[0]
    solution += np.linalg.lstsq(weighted, y * weights - weighted @ solution, rcond=None)[0]  # Regains digits.
    return solution / scales


def separable_fit(
    basis: Basis, starts: Iterable[Sequence[float]], points: Points, refine: bool = True
) -> tuple[list[float], list[float]]:
    """The shape parameters and the linear ones. Only the former are searched for."""
    from scipy.optimize import least_squares

    def solved(shape: Sequence[float], on: Points) -> tuple[Numbers, Numbers]:
        design = matrix(basis(on.x, *shape))
        linear = linear_fit(design, on.y, on.weights)
        errors = (design @ linear - on.y) * on.weights / (np.abs(on.y * on.weights).max() or 1)
        return linear, np.clip(np.nan_to_num(errors, nan=_HUGE), -_HUGE, _HUGE)

    def best(shapes: Iterable[Sequence[float]], on: Points) -> list[Sequence[float]]:
        return sorted(shapes, key=lambda shape: float(np.sum(solved(shape, on)[1] ** 2)))

    def refined(start: Sequence[float], on: Points) -> Sequence[float]:
        if not np.isfinite(start).all():
            return start  # The inputs are near the ends of a float's range.
        # In units of the start, since SciPy's steps are never smaller than 1e-8.
        units = np.where(np.asarray(start) == 0, 1, np.abs(start))
        found = least_squares(
            lambda shape: solved(shape * units, on)[1],
            start / units,
            method="lm",
            x_scale="jac",
            ftol=_EPSILON,
            xtol=_EPSILON,
            gtol=_EPSILON,
            max_nfev=300,
        )
        return list(found.x * units)

    sample = points.sample()
    shapes = best(starts, sample)[:_REFINED_STARTS]
    shape = (
        refined(best([refined(each, sample) for each in shapes], sample)[0], points) if refine else shapes[0]
    )
    return list(shape), list(solved(shape, points)[0])
