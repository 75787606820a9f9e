"""How far each candidate agrees with the first pick, where others back that up."""

from collections.abc import Sequence

from behavsel_cli.model.clusters import ALONE, Cluster, Ranking
from behavsel_cli.model.outcomes import Kind

_FEWEST_AGREEING = 2  # One program's answer is no consensus.


def shares_of_consensus(clusters: Sequence[Cluster], ranking: Ranking) -> dict[int, float]:
    """By index. It is 0 for one that misses an example, or does not finish a call that has a consensus."""
    shares = {index: 0.0 for cluster in clusters for index in cluster.members}
    if not ranking.agreement:
        return shares
    leader = ranking.selectable[0]
    agreed = [
        position
        for position, (answer, outcome) in enumerate(zip(leader.answers, leader.outcomes, strict=True))
        if answer != ALONE
        and (not outcome.failure or outcome.failure.deliberate)
        and sum(it.size for it in ranking.selectable if it.answers[position] == answer) >= _FEWEST_AGREEING
    ]
    for cluster in ranking.selectable if agreed else ():
        if cluster.gives_value and all(
            cluster.outcomes[at].kind in (Kind.VALUE, Kind.ERROR) for at in agreed
        ):
            share = sum(cluster.answers[at] == leader.answers[at] for at in agreed) / len(agreed)
            shares.update(dict.fromkeys(cluster.members, share))
    return shares
