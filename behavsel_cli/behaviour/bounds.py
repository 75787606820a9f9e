"""Which unknown calls could still change the picks, were they to turn out in the worst way."""

from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from functools import cache, cached_property

from behavsel_cli.behaviour.consensus import Tally, Votes, ballot_of, cast, kept_share
from behavsel_cli.behaviour.ranking import Rank, standing, voters
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster, Flaws, Ranking

Gaps = Mapping[Cluster, Sequence[int]]  # Positions that may yet be filled. None of the lists is empty.

_ROUNDING = 1e-9  # Scores this close are tied.


def could_join(cluster: Cluster, other: Cluster) -> bool:
    """Whether they agree wherever both are known."""
    if cluster is other or bool(cluster.missed) != bool(other.missed):
        return False
    unknown = {*cluster.unknown, *other.unknown}
    pairs = enumerate(zip(cluster.answers, other.answers, strict=True))
    return bool(unknown) and all(ours == theirs != ALONE or at in unknown for at, (ours, theirs) in pairs)


class Bounds:
    def __init__(
        self, ranking: Ranking, cases: Sequence[Case], gaps: Gaps, flaws: Flaws, method: Rank
    ) -> None:
        self._order, self._by_consensus = ranking.selectable + ranking.rejected, ranking.by_consensus
        self._cases, self._gaps, self._flaws, self._method = cases, gaps, flaws, method

    def threats(self, pick: Cluster) -> dict[Cluster, Sequence[int]]:
        """The gaps to fill next, since they could put a later cluster ahead of `pick`, which has none."""
        wanted: dict[Cluster, Sequence[int]] = {}
        voted_on: set[int] = set()
        for rival in self._order[self._order.index(pick) + 1 :]:
            ours, theirs = self._best_standing(pick), self._best_standing(rival)
            if theirs > ours:
                continue
            lead = self._best_lead(rival, pick) if theirs == ours else 1
            if lead < -_ROUNDING:
                continue
            if lead <= _ROUNDING:
                wanted |= self._outnumbering(rival, pick)
            elif rival in self._gaps:
                wanted[rival] = self._gaps[rival]
            else:
                voted_on.update(at for at, answer in enumerate(rival.answers) if answer != pick.answers[at])
        return wanted or self._votes_on(voted_on)

    def _outnumbering(self, rival: Cluster, pick: Cluster) -> dict[Cluster, Sequence[int]]:
        """The gaps of the rival and those that may join it, if they could then come first by size."""
        others = self._order if rival in self._gaps else self._gaps
        allies = [rival, *(it for it in others if it is not pick and could_join(it, rival))]
        size, first = sum(it.size for it in allies), min(it.members[0] for it in allies)
        wins_a_tie = first < pick.members[0] or self._flaws.all_mended(pick)
        if size > pick.size or (size == pick.size and wins_a_tie):
            return {it: self._gaps[it] for it in allies if it in self._gaps}
        return {}

    def _best_standing(self, cluster: Cluster) -> tuple[object, ...]:
        now = standing(cluster, self._flaws)
        if self._method is Rank.SIZE and not now.fails:
            return (False,)
        return now._replace(gives_nothing=False) if cluster in self._gaps and cluster.loads else now

    def _votes_on(self, positions: Collection[int]) -> dict[Cluster, Sequence[int]]:
        """Missing votes on these inputs. Failing those, any gap, since that sways a voter's other votes."""
        gaps = {it: self._gaps[it] for it in self._open_voters} if positions else {}
        on_these = {it: kept for it, gap in gaps.items() if (kept := [at for at in gap if at in positions])}
        # The largest first, and one at a time: its votes may be enough.
        return dict(sorted((on_these or gaps).items(), key=lambda pair: -pair[0].size * len(pair[1]))[:1])

    @cached_property
    def _tally(self) -> Tally:
        return Tally(voters(self._order, self._flaws), self._cases, self._order)

    @cached_property
    def _open_voters(self) -> list[Cluster]:
        missed = len(next(iter(self._tally.ballots)).missed)
        return [it for it in self._gaps if it.loads and len(it.missed) <= missed]

    @cached_property
    def _range(self) -> tuple[Votes, Votes, list[float]]:
        """The fewest and the most votes that each known answer may end with, and those still to be cast."""
        low: Votes = [defaultdict(float, column) for column in self._tally.votes]
        high: Votes = [defaultdict(float, column) for column in self._tally.votes]
        free = [0.0] * len(self._cases)
        for cluster in self._open_voters:
            ballot, gap = ballot_of(cluster, self._cases), self._gaps[cluster]
            now = self._tally.vote_sizes(ballot, cluster.size if cluster in self._tally.ballots else 0)
            stays = cluster in self._tally.ballots and not any(self._cases[at].examples for at in gap)
            least = self._tally.vote_sizes(ballot, cluster.size if stays else 0, more_alike=len(gap))
            most = self._tally.vote_sizes(ballot, cluster.size, more_unlike=len(gap))
            cast(low, ballot, {answer: least[answer] - vote for answer, vote in now.items()})
            cast(high, ballot, {answer: most[answer] - vote for answer, vote in now.items()})
            for position in gap:
                free[position] += cluster.size
        return low, high, free

    def _best_lead(self, rival: Cluster, pick: Cluster) -> float:
        """The most by which the rival's score could pass the pick's. Only where they differ can it gain."""
        if not (self._by_consensus and pick in self._tally.ballots):
            return 0
        tally, (low, high, free), gap = self._tally, self._range, set(self._gaps.get(rival, ()))
        ours, theirs = tally.ballots[pick], tally.ballots.get(rival) or ballot_of(rival, self._cases)
        our_guesses, their_guesses = (Counter(position for position, _ in it.guessed) for it in (pick, rival))
        more_drawn = more_backing = 0.0
        for at, (mine, answer) in enumerate(zip(ours, theirs, strict=True)):
            lost = low[at].get(mine, 0)
            if at in gap:  # It could still agree with us, so it need lose nothing here.
                won = free[at] + max((votes for it, votes in high[at].items() if it != mine), default=0)
                more_drawn += tally.weights[at] * max(won - lost, 0)
                more_backing += max(len(self._cases[at].guesses) * won - our_guesses[at] * lost, 0)
            elif answer != mine:
                won = 0 if answer == ALONE else high[at].get(answer, 0) + free[at]
                more_drawn += tally.weights[at] * (won - lost)
                more_backing += their_guesses[at] * won - our_guesses[at] * lost
        drawn, backing = self._scores(pick)
        ours_now = tally.bonus(backing) * drawn * kept_share(pick, self._flaws)
        return tally.bonus(backing + more_backing) * (drawn + more_drawn) - ours_now

    @cached_property
    def _scores(self) -> Callable[[Cluster], tuple[float, float]]:
        tally = self._tally
        return cache(lambda cluster: (tally.drawn(cluster), tally.backing(cluster)))
