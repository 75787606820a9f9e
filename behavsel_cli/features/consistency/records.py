"""Runs of whole scripts, and how far their results agree."""

from dataclasses import dataclass
from enum import StrEnum

from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Candidate, Isolation

CAVEAT = (
    "Agreement is necessary, not sufficient: ten different results mean that at least nine are wrong, "
    "while ten equal ones prove nothing."
)
_MOST_CELLS_SPELLED_OUT = 1000


class ResultKind(StrEnum):
    NUMERIC = "numeric"
    STRING = "string"
    IMAGE = "image"
    DATAFRAME = "dataframe"
    OTHER = "other"
    ERROR = "error"


@dataclass(frozen=True)
class ScriptRun:
    """One attempt at the task: a script, or its successive versions."""

    name: str
    scripts: list[Candidate]  # In order; the last is final.
    helpers: tuple[tuple[str, bytes], ...] = ()


@dataclass(frozen=True, eq=False)
class Step:
    """A script and its result.

    An image is an `Array` of 2 or 3 dimensions, or a `Record` that holds a digest if its pixels are not
    at hand (a vector format, or a huge image). A dataframe is a `Table`, or such a `Record`.
    """

    script: Candidate
    outcome: Outcome  # `printed` holds the end of what the script printed.
    kind: ResultKind
    cluster: int | None  # The position of the cluster of final results that it agrees with.

    @property
    def output(self) -> str:
        """The result in full, unless it is a large image or table."""
        value = self.outcome.value
        cells = 0
        if self.kind is ResultKind.IMAGE:
            cells = len(getattr(value, "items", ()))
        elif self.kind is ResultKind.DATAFRAME:
            cells = sum(map(len, getattr(value, "data", ())))
        return self.outcome.text(200 if cells > _MOST_CELLS_SPELLED_OUT else None)


@dataclass(frozen=True, eq=False)
class History:
    name: str
    steps: list[Step]

    @property
    def final(self) -> Step:
        return self.steps[-1]


@dataclass(frozen=True, eq=False)
class ResultCluster:
    """Runs whose final results agree. Errors agree if they have one class."""

    label: str  # A, B, … Z, AA, …
    members: list[History]

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def result(self) -> Step:
        return self.members[0].final


@dataclass(frozen=True)
class Bin:
    """A bar of the histogram. It stands for one value if `low == high`."""

    low: float
    high: float
    count: int
    label: str


@dataclass(frozen=True)
class Consistency:
    runs: list[History]
    clusters: list[ResultCluster]  # Largest first, ties by their first run.
    leader: ResultCluster | None  # The largest whose result is neither an error nor None.
    kinds: dict[ResultKind, int]  # Of the final results; every kind is there.
    at_least_wrong: int
    histogram: list[Bin]  # Of the final results that are finite, real numbers.
    isolation: Isolation

    @property
    def agreement(self) -> float:
        return self.leader.size / len(self.runs) if self.leader else 0.0
