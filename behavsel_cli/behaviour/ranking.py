"""The order in which clusters are picked from."""

from collections.abc import Sequence

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.results import Cluster, Ranking
from behavsel_cli.model.tasks import Rank


def rank(clusters: Sequence[Cluster], inputs: Sequence[Input], method: Rank) -> Ranking:
    """`clusters` come largest first."""
    passing = [cluster for cluster in clusters if cluster.passes_examples]
    giving = [cluster for cluster in passing if cluster.gives_value]
    silent = [cluster for cluster in passing if not cluster.gives_value]
    total = sum(cluster.size for cluster in clusters)
    checked = any(item.examples or item.probe for item in inputs)
    reason = "it is in the largest cluster"
    if method is not Rank.SIZE and giving and giving[0] is not clusters[0]:
        reason += " that passes the examples" if checked else " that gives values"
    order = passing if method is Rank.SIZE else giving + silent if giving else []
    agreement = giving[0].size / total if giving else 0.0
    return Ranking(order, _closest_first([c for c in clusters if c not in set(order)]), agreement, reason)


def _closest_first(clusters: list[Cluster]) -> list[Cluster]:
    return sorted(
        clusters, key=lambda cluster: (not cluster.loads, len(cluster.missed), not cluster.gives_value)
    )
