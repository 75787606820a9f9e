"""Calls, and what users say about their answers."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic

from behavsel_cli.model.calls import Call
from behavsel_cli.model.sameness import Sameness

if TYPE_CHECKING:
    from typing_extensions import TypeVar

    CallT = TypeVar("CallT", bound=Call, default=Any)
else:
    from typing import TypeVar

    CallT = TypeVar("CallT")  # Defaults need Python 3.13.


class Relation(StrEnum):
    EQUALS = "equals"
    IS = "is"  # The value is None, True or False.
    TRUTHY = "truthy"
    RAISES = "raises"  # The value is an exception's class name; subclasses match.
    RETURNS = "returns"  # Any value will do.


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


class Origin(StrEnum):
    GIVEN = "given"
    STATEMENT = "statement"  # A worked example in the task's text, which can be wrong.
    GUESSED = "guessed"  # From a guess alone, so it may lie outside the task.
    GENERATED = "generated"


@dataclass(frozen=True, eq=False)
class Case(Generic[CallT]):
    """One column of a signature: a call, what is claimed about it, and where it came from."""

    call: CallT
    examples: tuple[Expectation, ...] = ()
    guesses: tuple[Expectation, ...] = ()
    origin: Origin = Origin.GIVEN
    strangeness: int = 0  # Of a generated case: in how many ways it departs from the seeds.
    place: str = ""  # Where the user wrote it, as `file:line`.
    timeout: float | None = None  # Overrides the run's.
    sameness: Sameness | None = None  # Overrides the run's.

    def call_text(self, entry: str | None, limit: int | None = None) -> str:
        return self.call.text(entry, limit)

    @property
    def generated(self) -> bool:
        return self.origin is Origin.GENERATED

    @property
    def doubtful(self) -> bool:
        return self.origin is Origin.GUESSED

    @property
    def optional(self) -> bool:
        """Whether it may be dropped: the user neither gave it nor answered for it."""
        return (self.generated or self.doubtful) and not self.examples

    @property
    def raises(self) -> bool:
        """Whether an example says that the call must fail."""
        return any(example.relation is Relation.RAISES for example in self.examples)

    @property
    def checks_itself(self) -> bool:
        """Whether the call holds its own asserts, and passes by returning."""
        return any(example.relation is Relation.RETURNS for example in self.examples)

    @cached_property
    def identity(self) -> str:
        """Equal for cases that make the same call."""
        return self.call.text(None)


def generated_case(call: CallT, strangeness: int = 0) -> Case[CallT]:
    return Case(call, origin=Origin.GENERATED, strangeness=strangeness)


@dataclass(frozen=True)
class Domain:
    """The values that one parameter ranges over. A range is never expanded."""

    name: str
    values: range | tuple[Any, ...]
