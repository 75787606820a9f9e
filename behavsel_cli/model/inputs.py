"""Inputs, and what users say about their answers."""

from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from behavsel_cli.model.values import render


@dataclass(frozen=True)
class Sameness:
    """How far two values may be apart and still agree."""

    rtol: float = 1e-9
    atol: float = 0.0
    unordered: bool = False  # Ignore the order of a returned sequence.


class Relation(StrEnum):
    EQUALS = "equals"
    IS = "is"  # The value is None, True or False.
    TRUTHY = "truthy"
    RAISES = "raises"  # The value is an exception's class name; subclasses match.


@dataclass(frozen=True)
class Expectation:
    """A claim about one call's result: an example if trusted, a guess if not."""

    relation: Relation
    value: Any = None
    negated: bool = False  # `!=`, `is not`, `assert not`. The call must still return.
    strict: bool = False  # As in a Python assert, where a tuple is not a list.
    through: tuple[str, ...] = ()  # Names in CONVERSIONS applied to the result, innermost first.
    tolerance: Sameness | None = None  # Stated by the assert itself: `isclose`, `approx`, `abs(a - b) < e`.


CONVERSIONS = {
    kind.__name__: kind for kind in (abs, bool, dict, float, int, len, list, set, sorted, str, tuple)
}


@dataclass(frozen=True, eq=False)
class Input:
    """One column of a signature: a call's arguments, a program's standard input, or a driver's probe."""

    args: tuple[Any, ...] = ()  # Built from Python literals only.
    kwargs: dict[str, Any] = field(default_factory=dict)
    stdin: str | None = None
    probe: str | None = None
    examples: tuple[Expectation, ...] = ()
    guesses: tuple[Expectation, ...] = ()
    generated: bool = False
    strangeness: int = 0  # Of a generated input: in how many ways it departs from the seeds.
    doubtful: bool = False  # Comes from a guess alone, so it may lie outside the task.
    place: str = ""  # Where the user wrote it, as `file:line`.
    timeout: float | None = None  # Overrides the run's, and is never reduced.
    sameness: Sameness | None = None  # Overrides the run's.

    def call_text(self, entry: str | None, limit: int | None = None) -> str:
        """The input as users see it; for a function, a call that an inputs file accepts."""
        if self.probe is not None:
            return self.probe
        if self.stdin is not None:
            return render(self.stdin, limit)
        words = [render(value, limit) for value in self.args]
        words += [f"{name}={render(value, limit)}" for name, value in self.kwargs.items()]
        return f"{entry or 'f'}({', '.join(words)})"

    @property
    def raises(self) -> bool:
        """Whether an example says that the call must fail."""
        return any(example.relation is Relation.RAISES for example in self.examples)

    @property
    def identity(self) -> str:
        """Equal for inputs that make the same call."""
        return self.call_text(None)


@dataclass(frozen=True)
class Domain:
    """The values that one parameter ranges over. A range is never expanded."""

    name: str
    values: range | tuple[Any, ...]
