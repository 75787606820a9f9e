"""The user's choices about when two results agree."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from enum import StrEnum
from typing import Any

from behavsel_cli.model.calls import Call

# For each call, expected value and actual value: whether the actual one is as good.
Checker = Callable[[Sequence[tuple[Call, Any, Any]]], list[bool]]


class Same(StrEnum):
    LOOSE = "loose"  # By content: a tuple is a list.
    PYTHON = "python"  # As == says, and arguments must be left alike.
    STRICT = "strict"  # Types, key order and printed text count too.


@dataclass(frozen=True)
class Sameness:
    """How far two values may be apart and still agree."""

    rtol: float = 1e-9
    atol: float = 0.0
    unordered: bool = False  # Ignore the order of a returned sequence.
    same: Same = Same.LOOSE
    stated: bool = False  # Whether a person gave the tolerance, which then holds for every float.
    checker: Checker | None = None  # Has the last word on values that are not the same.
    residue: Callable[[], float] = float  # Numbers up to this size are zero but for rounding.
