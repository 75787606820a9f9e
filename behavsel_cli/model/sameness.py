"""The user's choices about when two results agree."""

from dataclasses import dataclass
from enum import StrEnum


class Same(StrEnum):
    LOOSE = "loose"
    PYTHON = "python"
    STRICT = "strict"


@dataclass(frozen=True)
class Sameness:
    """How far two values may be apart and still agree."""

    rtol: float = 1e-9
    atol: float = 0.0
    unordered: bool = False  # Ignore the order of a returned sequence.
    same: Same = Same.LOOSE
    stated: bool = False  # Whether the user gave a tolerance, which then holds for printed numbers too.
