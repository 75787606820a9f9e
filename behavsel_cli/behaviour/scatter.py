"""Finds generated inputs that lie outside the task, by what they do to programs that otherwise agree."""

from collections import Counter
from collections.abc import Collection, Sequence

from behavsel_cli.behaviour.grouping import group_equal
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster
from behavsel_cli.model.outcomes import Kind

_CLEAR_MAJORITY = 0.75  # A few that give one other answer more likely share a fault.
_CHOKED_SHARE = (
    0.6  # A strict format has no input on which raising is right, so this many can't all be wrong.
)


def outside_the_task(contenders: Sequence[Cluster], cases: Sequence[Case]) -> list[int]:
    """Positions of the generated cases that most programs fail on, and of strange ones that scatter them.

    On an input that the task rules out, right programs have no reason to agree.
    """
    choking = {at for at, case in enumerate(cases) if case.generated and _chokes(contenders, at)}
    strange = {at for at, case in enumerate(cases) if case.strangeness} - choking
    plain = [
        at
        for at in range(len(cases))
        if at not in strange and at not in choking and all(_knows(it, at) for it in contenders)
    ]
    groups = _alike(contenders, plain)
    return sorted(choking | {at for at in strange if any(_scatter(group, at) for group in groups)})


def outvoted_outside(contenders: Sequence[Cluster], outside: Collection[int]) -> set[int]:
    """Of the programs that differ only on those inputs, all but the ones that are outvoted least often.

    The samples may not show all that the task allows, so this is a better guide than which comes first.
    """
    inside = [at for at in range(len(contenders[0].answers)) if at not in outside] if contenders else []
    outvoted: set[int] = set()
    for group in _alike(contenders, inside):
        losses: Counter[Cluster] = Counter()
        for at in outside:
            votes = Counter(it.answers[at] for it in group if not it.outcomes[at].failure for _ in it.members)
            most = max(votes.values(), default=0)
            losses.update(it for it in group if most > 1 and _knows(it, at) and votes[it.answers[at]] < most)
        fewest = min(losses[it] for it in group)
        outvoted.update(index for it in group if losses[it] > fewest for index in it.members)
    return outvoted


def _alike(clusters: Sequence[Cluster], positions: Sequence[int]) -> list[list[Cluster]]:
    keys = ((place, tuple(it.answers[at] for at in positions)) for place, it in enumerate(clusters))
    return [[clusters[place] for place in places] for places in group_equal(keys)]


def _knows(cluster: Cluster, position: int) -> bool:
    return cluster.outcomes[position].kind is not Kind.UNKNOWN


def _chokes(clusters: Sequence[Cluster], position: int) -> bool:
    known = [it for it in clusters if _knows(it, position)]
    failed = sum(it.size for it in known if it.outcomes[position].failure)
    return failed > _CHOKED_SHARE * sum(it.size for it in known)


def _scatter(group: Sequence[Cluster], position: int) -> bool:
    known = [it for it in group if _knows(it, position)]
    votes = Counter(it.answers[position] for it in known for _ in it.members)
    if len(votes) == 2 and not any(it.outcomes[position].failure for it in known):
        return max(votes.values()) < _CLEAR_MAJORITY * votes.total()
    return len(votes) > 1
