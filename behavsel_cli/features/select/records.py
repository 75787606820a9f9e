"""What comparing candidates found."""

from dataclasses import dataclass, field
from functools import cached_property

from behavsel_cli.behaviour.results import Results
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster, Flaws, Ranking
from behavsel_cli.model.programs import Candidate, Isolation
from behavsel_cli.model.sameness import Sameness


@dataclass(frozen=True)
class Selection:
    entry: str | None
    candidates: list[Candidate]
    results: Results
    clusters: list[Cluster]  # Largest first, ties by smallest index.
    ranking: Ranking
    selected: list[int]
    isolation: Isolation
    sameness: Sameness
    min_agreement: float = 0.0
    flaws: Flaws = field(default_factory=Flaws)

    @cached_property
    def by_index(self) -> dict[int, Candidate]:
        return {candidate.index: candidate for candidate in self.candidates}

    @property
    def inputs(self) -> list[Case]:
        return self.results.cases

    @property
    def unstable(self) -> frozenset[int]:
        return self.flaws.unstable

    @property
    def unfinished(self) -> list[int]:
        """The candidates with calls that were not waited for."""
        return sorted(index for cluster in self.clusters if cluster.unknown for index in cluster.members)

    @property
    def only_checks(self) -> bool:
        """Whether every case holds its own asserts, as probes and tests do."""
        return all(case.checks_itself for case in self.inputs)

    @property
    def noun(self) -> str:
        return str(self.inputs[-1].call.noun)

    def solution(self, index: int) -> str:
        return self.by_index[index].program.standalone

    def face_of(self, cluster: Cluster) -> Candidate:
        """The member that was selected, or else the first."""
        return self.by_index[min(set(self.selected).intersection(cluster.members) or cluster.members)]

    @property
    def best_first(self) -> list[Cluster]:
        return self.ranking.selectable + self.ranking.rejected
