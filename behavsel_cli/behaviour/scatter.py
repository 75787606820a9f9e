"""Finds generated inputs that lie outside the task, by what they do to programs that otherwise agree."""

from collections import Counter
from collections.abc import Sequence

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
    keys = ((place, tuple(it.answers[at] for at in plain)) for place, it in enumerate(contenders))
    groups = [[contenders[place] for place in places] for places in group_equal(keys)]
    return sorted(choking | {at for at in strange if any(_scatter(group, at) for group in groups)})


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
