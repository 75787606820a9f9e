"""What comparing candidates found."""

from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.outcomes import Outcome, Row
from behavsel_cli.model.programs import Candidate, Isolation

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

    @property
    def size(self) -> int:
        return len(self.members)

    @property
    def passes_examples(self) -> bool:
        return self.loads and not self.missed


@dataclass(frozen=True)
class Ranking:
    selectable: list[Cluster]  # Best first.
    rejected: list[Cluster]  # Closest first.
    agreement: float
    reason: str  # Why the first pick won.
    by_consensus: bool


@dataclass(frozen=True)
class Question:
    input: Input
    answers: list[tuple[Outcome, int]]  # What the contenders gave, and how many. Commonest first.


class Reaction(StrEnum):
    """A reply to a question that is not an answer."""

    INVALID = "invalid"
    STOP = "stop"


@dataclass(frozen=True)
class Selection:
    entry: str | None
    candidates: list[Candidate]
    inputs: list[Input]
    rows: dict[int, Row]  # By candidate's index.
    clusters: list[Cluster]  # Largest first, ties by smallest index.
    ranking: Ranking
    selected: list[int]
    isolation: Isolation
    unstable: list[int] = field(default_factory=list)  # Candidates that disagreed with themselves.

    @cached_property
    def by_index(self) -> dict[int, Candidate]:
        return {candidate.index: candidate for candidate in self.candidates}

    @property
    def probing(self) -> bool:
        return self.inputs[0].probe is not None

    def face_of(self, cluster: Cluster) -> Candidate:
        """The member that was selected, or else the first."""
        return self.by_index[min(set(self.selected).intersection(cluster.members) or cluster.members)]

    @property
    def best_first(self) -> list[Cluster]:
        return self.ranking.selectable + self.ranking.rejected
