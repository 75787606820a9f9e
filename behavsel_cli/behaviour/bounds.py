"""Which unknown calls could still change the picks, were they to turn out in the worst way."""

from collections import Counter, defaultdict
from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from behavsel_cli.behaviour.consensus import Ballot, Tally, Votes, ballot_of, cast, vote_sizes
from behavsel_cli.behaviour.ranking import Rank, standing, voters
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster, Flaws, Ranking

Gaps = Mapping[Cluster, Sequence[int]]  # Positions that may yet be filled. None of the lists is empty.

_GUESS_REACH = 2  # Bearing out a guess cannot make up for having under half the votes.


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
            by_votes = theirs == ours and self._by_consensus and pick in self._tally.ballots
            if by_votes and not self._might_outvote(rival, pick):
                continue
            if theirs == ours and not by_votes:
                others = self._order if rival in self._gaps else self._gaps
                allies = [it for it in others if could_join(it, rival)]
                if _size_order([rival, *allies]) < _size_order([pick]) or self._ties(rival, allies, pick):
                    wanted |= {it: self._gaps[it] for it in (rival, *allies) if it in self._gaps}
            elif rival in self._gaps:
                wanted[rival] = self._gaps[rival]
            else:
                voted_on.update(at for at, answer in enumerate(rival.answers) if answer != pick.answers[at])
        return wanted or self._votes_on(voted_on)

    def _ties(self, rival: Cluster, allies: list[Cluster], pick: Cluster) -> bool:
        """A tie in size goes against a pick that had to be mended, whatever the indices."""
        size = rival.size + sum(it.size for it in allies)
        return size == pick.size and self._flaws.mended.issuperset(pick.members)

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
        return Tally(voters(self._order, self._flaws), self._cases)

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
            ballot, gap = ballot_of(cluster), self._gaps[cluster]
            now = vote_sizes(ballot, cluster.size if cluster in self._tally.ballots else 0)
            stays = cluster in self._tally.ballots and not any(self._cases[at].examples for at in gap)
            least = vote_sizes(ballot, cluster.size if stays else 0, more_alike=len(gap))
            most = vote_sizes(ballot, cluster.size, more_unlike=len(gap))
            cast(low, ballot, {answer: least[answer] - vote for answer, vote in now.items()})
            cast(high, ballot, {answer: most[answer] - vote for answer, vote in now.items()})
            for position in gap:
                free[position] += cluster.size
        return low, high, free

    def _might_outvote(self, rival: Cluster, pick: Cluster) -> bool:
        tally = self._tally
        gains = self._gains(rival, tally.ballots[pick])
        drawn, backing = tally.drawn(pick), tally.backing(pick)
        ours, theirs = (Counter(position for position, _ in it.guessed) for it in (pick, rival))
        for position in self._gaps.get(rival, ()):
            theirs[position] = len(self._cases[position].guesses)
        more_drawn = more_backing = 0.0
        for position, (lost, won) in gains.items():
            more_drawn += tally.weights[position] * (won - lost)
            more_backing += theirs[position] * won - ours[position] * lost
        best = tally.bonus(backing + more_backing) * (drawn + more_drawn)
        return bool(gains) and best >= tally.bonus(backing) * drawn

    def _gains(self, rival: Cluster, ours: Ballot) -> dict[int, tuple[float, float]]:
        """Where the rival differs, or would gain by it: our fewest votes there, and its most."""
        low, high, free = self._range
        theirs = self._tally.ballots.get(rival) or ballot_of(rival)
        gains = {
            at: (low[at].get(mine, 0), 0 if answer == ALONE else high[at].get(answer, 0) + free[at])
            for at, (mine, answer) in enumerate(zip(ours, theirs, strict=True))
            if mine != answer
        }
        for at in self._gaps.get(rival, ()):
            lost = low[at].get(ours[at], 0)
            won = free[at] + max((votes for it, votes in high[at].items() if it != ours[at]), default=0)
            if won >= lost or (self._cases[at].guesses and won * _GUESS_REACH >= lost):
                gains[at] = lost, won
            else:
                gains.pop(at, None)  # It would do best to agree with us.
        return gains


def _size_order(clusters: Sequence[Cluster]) -> tuple[int, int]:
    """Of the cluster that these would make."""
    return -sum(it.size for it in clusters), min(it.members[0] for it in clusters)
