"""Sketches, and what a search for their fills found."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any

from behavsel_cli.model.cases import Case, Expectation
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Isolation

Fill = tuple[int, ...]  # In source order: an integer hole's value, or the position of another's option.


class HoleKind(StrEnum):
    INTEGER = "integer"
    CONSTANT = "constant"  # A boolean, or one of some literals that can't change.
    SYNTAX = (
        "syntax"  # An operator, an expression, or a list that is made anew: no variable can stand for it.
    )


@dataclass(frozen=True)
class Hole:
    kind: HoleKind
    values: tuple[Any, ...] = ()  # The options, preferred first. An operator or expression is its text.
    texts: tuple[str, ...] = ()
    binds_tightly: bool = False  # As in `?? ** 2`, where a bare -3 would mean something else.

    def value(self, choice: int) -> Any:
        return choice if self.kind is HoleKind.INTEGER else self.values[choice]

    def text(self, choice: int) -> str:
        text = str(choice) if self.kind is HoleKind.INTEGER else self.texts[choice]
        return f"({text})" if self.binds_tightly and text[0] in "+-" else text


@dataclass(frozen=True)
class Sketch:
    parts: tuple[str, ...]  # The text before, between and after the holes.
    holes: tuple[Hole, ...]
    integers: range

    @property
    def size(self) -> int:
        width = self.integers.stop - self.integers.start
        return math.prod(len(hole.values) or width for hole in self.holes)

    @property
    def first_fill(self) -> Fill:
        smallest = min(max(0, self.integers.start), self.integers.stop - 1)
        return tuple(smallest if hole.kind is HoleKind.INTEGER else 0 for hole in self.holes)

    def places(self, kind: HoleKind) -> list[int]:
        return [place for place, hole in enumerate(self.holes) if hole.kind is kind]

    def values(self, fill: Fill) -> list[Any]:
        return [hole.value(choice) for hole, choice in zip(self.holes, fill, strict=True)]

    def texts(self, fill: Fill) -> list[str]:
        return [hole.text(choice) for hole, choice in zip(self.holes, fill, strict=True)]

    def single_changes(self) -> Iterator[list[str]]:
        """The first fill's texts, and then those with each other option that changes the syntax."""
        first = self.texts(self.first_fill)
        yield first
        for place in self.places(HoleKind.SYNTAX):
            for choice in range(1, len(self.holes[place].values)):
                yield [*first[:place], self.holes[place].text(choice), *first[place + 1 :]]

    def joined(self, texts: list[str]) -> str:
        return "".join(part + text for part, text in zip(self.parts, [*texts, ""], strict=True))

    def filled(self, fill: Fill) -> str:
        return self.joined(self.texts(fill))


@dataclass(frozen=True, eq=False)
class Answered:
    """An input, and the oracle's answer. A table that repeats an input gives it several."""

    input: Case
    answers: tuple[Expectation, ...]
    reference: Outcome | None = None  # What the reference did, unless the table answered.
    in_place: bool = False  # The reference returns only None: what it changes and prints is its answer.


@dataclass(frozen=True)
class Miss:
    case: Answered
    got: Outcome


class Engine(StrEnum):
    AUTO = "auto"
    ENUMERATE = "enumerate"
    Z3 = "z3"


@dataclass(frozen=True)
class Proposal:
    fill: Fill
    engine: Engine
    smallest: bool  # Whether every smaller fill has been ruled out.


@dataclass(frozen=True)
class Round:
    proposal: Proposal
    counterexample: Miss | None
    from_spec: bool = False


class Status(StrEnum):
    NO_COUNTEREXAMPLE = "no_counterexample_in_domain"
    UNSAT = "unsat"
    BUDGET_EXHAUSTED = "budget_exhausted"
    TIMEOUT = "timeout"
    INCONCLUSIVE = "inconclusive"
    REFUSED = "refused"


class SpecVerdict(StrEnum):
    HOLDS = "holds"
    ORACLE_BREAKS_IT = "oracle_breaks_it"
    UNCONFIRMED = "unconfirmed"  # The program breaks it where the oracle has no answer.
    UNDECIDED = "undecided"


@dataclass(frozen=True)
class SpecFinding:
    verdict: SpecVerdict
    input: Case | None = None
    reason: str = ""


@dataclass
class Boundary:
    """What a result rests on."""

    size: int = 0
    exhaustive: bool = False
    compared: int = 0
    skipped: int = 0


@dataclass
class Synthesis:
    """Filled in as the search goes, so that it is true whenever time runs out."""

    sketch: Sketch
    entry: str
    status: Status = Status.REFUSED
    reason: str = ""
    isolation: Isolation | None = None
    boundary: Boundary = field(default_factory=Boundary)
    rounds: list[Round] = field(default_factory=list)
    found: Proposal | None = None  # Agrees with the oracle on every input compared.
    spec: SpecFinding | None = None
    nearby: int = 0  # Inputs beyond a draw, near the counterexamples and constants, that were compared too.
    fills_tried: int = 0  # By enumeration.
    search_seconds: float = 0.0
    seconds: float = 0.0

    @property
    def program(self) -> str | None:
        return self.sketch.filled(self.found.fill) if self.found else None
