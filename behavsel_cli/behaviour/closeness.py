"""Which numbers agree. Tolerance forgives rounding, and not mistakes."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cache
from typing import Any

from behavsel_cli.behaviour.flatten import UnreadableError, flatten
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.sameness import Sameness

JUDGES_TOLERANCE = 1e-6  # For printed decimals, absolute or relative, as in most contests.
ROUNDING = 1e-12  # The relative error that some thousands of float operations can leave.
LARGEST_RESIDUE = 1e-9  # However large a program's other results, more than this is not zero.
_NEARLY_WHOLE, _PLAINLY_A_FRACTION = 1e-6, 0.01  # Distances from a whole number.


def close(first: Any, second: Any, sameness: Sameness, printed: bool = False) -> bool:
    """Two exact numbers (integers, fractions, decimals) agree only if equal. NaN agrees with NaN."""
    if first == second or (first != first and second != second):
        return True
    if type(first) is not float:
        first, second = second, first
        if type(first) is not float:
            return False
    rtol, atol = sameness.rtol, sameness.atol
    if printed and not sameness.stated:
        rtol = atol = JUDGES_TOLERANCE
    try:
        if not math.isclose(first, second, rel_tol=rtol, abs_tol=atol):
            size = max(abs(first), abs(second))
            return bool(rtol and size <= LARGEST_RESIDUE and size <= sameness.residue())
    except OverflowError:
        return False
    return sameness.stated or not _is_fraction_for_whole(first, second, printed)


def _is_fraction_for_whole(inexact: float, other: Any, printed: bool) -> bool:
    """As `n / 2` is for `n // 2`: a large number's relative tolerance would hide the half."""
    rounding = max(_NEARLY_WHOLE, ROUNDING * abs(inexact))
    if type(other) is int:
        whole = math.floor(inexact)  # So that the subtraction loses none of the integer's digits.
        return abs(whole - other + (inexact - whole)) > min(rounding, _PLAINLY_A_FRACTION)
    if printed or type(other) is not float:
        return False
    return inexact.is_integer() != other.is_integer() and abs(inexact - other) > rounding


def with_scale(sameness: Sameness, rows: Iterable[Sequence[Outcome]]) -> Sameness:
    """Lets residues around zero agree. A program's other results tell a residue from a truly tiny value."""
    held = list(rows)

    @cache
    def residue() -> float:
        extremes = cache(_extremes)
        scales = []
        for row in held:
            sizes = [size for outcome in row for size in extremes(outcome)]
            if sizes and min(sizes) <= LARGEST_RESIDUE:
                scales.append(max(sizes))
        return ROUNDING * float(min([LARGEST_RESIDUE / ROUNDING, *scales])) if scales else 0.0

    return replace(sameness, residue=residue)


def _extremes(outcome: Outcome) -> tuple[Any, ...]:
    try:
        sizes = [abs(number) for number in flatten(outcome.value).numbers if number and number == number]
    except UnreadableError:
        return ()
    finite = [size for size in sizes if size != math.inf]
    return (min(finite), max(finite)) if finite else ()
