"""Finds the inputs at which a program changes course, whatever arithmetic lies before its tests.

One number of a case climbs through the magnitudes. Where two neighbours take different branches, or the
result takes a step, the gap between them is halved until they touch.
"""

import math
from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable, Sequence
from itertools import pairwise
from typing import NamedTuple

from behavsel_cli.features.diff.coverage import Route
from behavsel_cli.inputs.making.maker import Axis, Number, spread
from behavsel_cli.model.cases import Case

Follow = Callable[[list[Case]], list[Route]]

_SMALLEST_DECADE, _LARGEST_DECADE = -3, 12  # From a thousandth to a terabyte, or a timestamp in milliseconds.
_STEPS = (1, 1.8, 3.2, 5.6)  # Even on a scale of logarithms.
_CUTS = (0.25, 0.5, 0.75)  # Two halvings in a round, since a round costs more than a call.
_MOST_ROUNDS = 24  # Enough to close a gap of 10**14.
_MOST_GAPS, _GAPS_ALIKE = 24, 3  # In a round; and of those, between the same branches.
_FLOAT_DIGITS = 6  # People write thresholds with fewer, and rounding errors begin far beyond.


class Point(NamedTuple):
    value: Number
    case: Case
    route: Route


class Gap(NamedTuple):
    axis: Axis
    low: Point
    high: Point


def threshold_cases(axes: Sequence[Axis], follow: Follow, most: int) -> list[Case]:
    """Those on both sides of each threshold, then some of the climb."""
    climbs = _climb(axes, follow)
    gaps = [Gap(axis, *pair) for axis, points in climbs.items() for pair in pairwise(points)]
    sides = list(dict.fromkeys(point.case for gap in _closed(gaps, follow) for point in (gap.low, gap.high)))
    rest = [point.case for points in climbs.values() for point in points]
    return sides[:most] + spread(rest, most - len(sides))


def _climb(axes: Sequence[Axis], follow: Follow) -> dict[Axis, list[Point]]:
    """A decade at a time, so that an axis stops where it gets heavy."""
    points, _ = _visit({axis: [axis.value, 0] for axis in axes}, follow)
    climbing = list(axes)
    for decade in range(_SMALLEST_DECADE, _LARGEST_DECADE + 1):
        values = [-(10**decade), *(round(step * 10**decade, 1 - decade) for step in _STEPS)]
        wanted = {axis: values for axis in climbing if decade >= 0 or type(axis.value) is float}
        found, heavy = _visit(wanted, follow, points)
        climbing = [axis for axis in climbing if axis not in heavy]
        for axis, more in found.items():
            points[axis] = sorted(points[axis] + more, key=lambda point: point.value)
    return points


def _closed(gaps: list[Gap], follow: Follow) -> list[Gap]:
    closed: list[Gap] = []
    for _ in range(_MOST_ROUNDS):
        cuts = {gap: _values_within(gap) for gap in _promising(gaps)}
        closed += [gap for gap, values in cuts.items() if not values]
        wanted: dict[Axis, list[Number]] = defaultdict(list)
        for gap, values in cuts.items():
            wanted[gap.axis] += values
        found, _ = _visit(wanted, follow)
        gaps = []
        for gap in cuts:
            inner = [point for point in found[gap.axis] if gap.low.value < point.value < gap.high.value]
            gaps += [Gap(gap.axis, *pair) for pair in pairwise([gap.low, *inner, gap.high]) if inner]
    return closed


def _promising(gaps: Iterable[Gap]) -> list[Gap]:
    """Each change of branches gets its turn before any gets a second, and before a step of the result."""
    alike: dict[Hashable, list[Gap]] = defaultdict(list)
    for gap in gaps:
        low, high = gap.low.route, gap.high.route
        if low.branches != high.branches:
            alike[low.branches, high.branches].append(gap)
        elif low.result != high.result:
            alike[gap.axis, low.branches, gap.low.value < 0].append(gap)
    ranked = [
        (turn, gap.low.route.branches == gap.high.route.branches, gap)
        for group in alike.values()
        for turn, gap in enumerate(group[:_GAPS_ALIKE])
    ]
    return [gap for *_, gap in sorted(ranked, key=lambda it: it[:2])[:_MOST_GAPS]]


def _values_within(gap: Gap) -> list[Number]:
    low, high = gap.low.value, gap.high.value
    values: list[Number]
    if type(gap.axis.value) is int:
        values = [low + int((high - low) * cut) for cut in _CUTS]
    elif high - low > max(abs(low), abs(high), 1) * 10**-_FLOAT_DIGITS:
        digits = -math.floor(math.log10((high - low) / len(_CUTS)))  # Round numbers, as thresholds are.
        values = [round(low + (high - low) * cut, digits) for cut in _CUTS]
    else:
        values = []
    return sorted({value for value in values if low < value < high})


def _visit(
    wanted: dict[Axis, list[Number]], follow: Follow, known: dict[Axis, list[Point]] | None = None
) -> tuple[dict[Axis, list[Point]], set[Axis]]:
    """Each axis's new points in ascending order, and the axes on which one was too heavy."""
    moves = []
    for axis, values in wanted.items():
        within = {type(axis.value)(min(max(value, axis.low), axis.high)) for value in values}
        within -= {point.value for point in known[axis]} if known else set()
        moves += [(axis, value, case) for value in sorted(within) if (case := axis.moved_to(value))]
    points: dict[Axis, list[Point]] = {axis: [] for axis in wanted}
    heavy = set()
    for (axis, value, case), route in zip(
        moves, follow([it[2] for it in moves]) if moves else [], strict=True
    ):
        if not route.heavy_for_any:
            points[axis].append(Point(value, case, route))
        elif value > 0:
            heavy.add(axis)
    return points, heavy
