"""Clusters, their ranking, and questions that would split them."""

from dataclasses import dataclass
from enum import StrEnum

from behavsel_cli.model.cases import Case
from behavsel_cli.model.outcomes import Outcome, Row

ALONE = -1  # The answer of an outcome that agrees with nothing, not even another ALONE.


@dataclass(frozen=True, eq=False)
class Cluster:
    members: list[int]  # Candidates' indices, ascending.
    outcomes: Row  # The first member's.
    answers: tuple[int, ...]  # Clusters agree on an input if they have the same number for it.
    loads: bool
    gives_value: bool
    missed: list[int]  # Positions of the inputs whose examples it misses.
    guessed: list[tuple[int, int]]  # The guesses that it bears out: the input's position, then the guess's.
    unknown: list[int]  # Positions of the calls that were not waited for.
    broken: bool  # It uses a name or a module that is not there.

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def passes_examples(self) -> bool:
        return self.loads and not self.missed


@dataclass(frozen=True)
class Flaws:
    """What counts against candidates besides their answers, as sets of indices."""

    unstable: frozenset[int] = frozenset()  # They disagree with themselves under other seeds.
    order_dependent: frozenset[int] = frozenset()  # One call changes what the next gives.
    mended: frozenset[int] = frozenset()  # Lines had to be left out for them to load.
    strained: frozenset[int] = frozenset()  # They do worse than their peers on the largest or oddest inputs.

    @property
    def erratic(self) -> frozenset[int]:
        return self.unstable | self.order_dependent

    def all_mended(self, cluster: Cluster) -> bool:
        return self.mended.issuperset(cluster.members)


@dataclass(frozen=True)
class Ranking:
    selectable: list[Cluster]  # Best first.
    rejected: list[Cluster]  # Closest first.
    agreement: float
    reason: str  # Why the first pick won.
    by_consensus: bool
    tied: bool  # Whether the first cluster won only by coming first.


@dataclass(frozen=True)
class Question:
    input: Case
    answers: list[tuple[Outcome, int]]  # What the contenders gave, and how many. Commonest first.


class Reaction(StrEnum):
    """A reply to a question that is not an answer."""

    INVALID = "invalid"
    STOP = "stop"
