"""Reads ranges of numbers: 0..100, and with decimals, 0.00..2.50 or 0..1:0.05."""

import re
from dataclasses import dataclass
from decimal import Decimal
from fractions import Fraction

from behavsel_cli.errors import UsageError
from behavsel_cli.model.values import shorten

MOST_VALUES = 200_001  # They are listed, unlike the integers of `??`. Enough for -1000.00..1000.00.
_NUMBER = r"\s*([-+]?\d{1,18}(?:\.\d{1,15})?)\s*"
_RANGE = re.compile(rf"{_NUMBER}\.\.{_NUMBER}(?::{_NUMBER})?", re.ASCII)
_FLOAT_STEP = Fraction(1, 100)  # Of `??f`, where the range names none: prices and percentages.


@dataclass(frozen=True)
class NumberRange:
    low: Fraction
    high: Fraction
    step: Fraction
    of_floats: bool = False

    @property
    def integers(self) -> range | None:
        """The range, if it is every integer between its ends."""
        return None if self.of_floats or self.step != 1 else range(int(self.low), int(self.high) + 1)

    def as_floats(self) -> "NumberRange":
        return NumberRange(self.low, self.high, _FLOAT_STEP if self.integers else self.step, True)

    def values(self) -> list[int] | list[float]:
        """Raises ValueError if they are too many."""
        count = (self.high - self.low) // self.step + 1
        if count > MOST_VALUES:
            raise ValueError(
                f"the range has {count:,} values, and the limit is {MOST_VALUES:,}. "
                "Narrow it, give a step as in 0..100:0.5, or for integers use ?? with --range"
            )
        scale = self.low.denominator * self.step.denominator
        scaled = range(int(self.low * scale), int(self.high * scale) + 1, int(self.step * scale))
        return [number / scale for number in scaled] if self.of_floats else list(scaled)


def read_range(text: str) -> NumberRange | None:
    """With no step, the last decimal place that is written is the step."""
    if not (parts := _RANGE.fullmatch(text)):
        return None
    places = max(len(part.partition(".")[2]) for part in parts.groups(""))
    low, high = (Fraction(Decimal(part)) for part in parts.groups()[:2])
    step = Fraction(Decimal(parts[3])) if parts[3] else Fraction(1, 10**places)
    return NumberRange(low, high, step, bool(places)) if low <= high and step > 0 else None


def parse_range(given: str | range) -> NumberRange:
    text = f"{given[0]}..{given[-1]}:{given.step}" if isinstance(given, range) and given else str(given)
    if not (numbers := read_range(text)):
        raise UsageError(
            f"--range {shorten(text, 60)}: write LO..HI or LO..HI:STEP, as in -100..100 or 0..1:0.05, "
            "with LO no larger than HI and at most 18 digits in each."
        )
    return numbers
