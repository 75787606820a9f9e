"""The order in which clusters are picked from."""

from collections.abc import Sequence, Set
from enum import StrEnum

from behavsel_cli.behaviour.consensus import consensus_scores
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster, Ranking


class Rank(StrEnum):
    AUTO = "auto"
    SIZE = "size"
    CONSENSUS = "consensus"


def contenders(clusters: Sequence[Cluster]) -> list[Cluster]:
    """Those that give values and pass the examples or, failing that, miss the fewest."""
    giving = [cluster for cluster in clusters if cluster.gives_value and cluster.loads]
    fewest = min((len(cluster.missed) for cluster in giving), default=0)
    return [cluster for cluster in giving if len(cluster.missed) == fewest]


def rank(
    clusters: Sequence[Cluster], inputs: Sequence[Case], method: Rank, unstable: Set[int] = frozenset()
) -> Ranking:
    """`clusters` come largest first, which also settles ties. Wholly `unstable` ones follow the others."""
    evidence = any(item.generated or item.guesses for item in inputs)
    by_consensus = method is Rank.CONSENSUS or (method is Rank.AUTO and evidence)
    scores = consensus_scores(contenders(clusters), inputs) if by_consensus else {}
    best_first = sorted(
        clusters,
        key=lambda it: (
            not it.loads,
            len(it.missed),
            not it.gives_value,
            unstable >= set(it.members),
            -scores.get(it, 0),
        ),
    )
    giving = [cluster for cluster in best_first if cluster.passes_examples and cluster.gives_value]
    order = clusters if method is Rank.SIZE else best_first if giving else []
    selectable = [cluster for cluster in order if cluster.passes_examples]
    chosen = set(selectable)
    rejected = sorted((it for it in best_first if it not in chosen), key=lambda it: not it.gives_value)
    agreement = giving[0].size / sum(cluster.size for cluster in clusters) if giving else 0.0
    reason = _why(selectable, clusters, inputs, scores) if selectable else ""
    return Ranking(selectable, rejected, agreement, reason, by_consensus)


def _why(
    selectable: list[Cluster],
    clusters: Sequence[Cluster],
    inputs: Sequence[Case],
    scores: dict[Cluster, float],
) -> str:
    winner = selectable[0]
    checked = any(item.examples for item in inputs)
    if checked and len(selectable) == 1 < len(clusters):
        return "its cluster is the only one that passes the examples"
    runner_up = selectable[1] if len(selectable) > 1 and selectable[1].gives_value else None
    lead = scores.get(winner, winner.size) - scores.get(runner_up, runner_up.size) if runner_up else 1
    if lead < 0:
        return "the clusters ahead of it disagree with themselves"
    if lead == 0:
        return f"it comes first of clusters that tie {'in support' if scores else 'for largest'}"
    if len(scores) > 1:
        guesses = sum(len(item.guesses) for item in inputs)
        borne_out = f", and it bears out {len(winner.guessed)} of {guesses} guesses" if guesses else ""
        support = f"{scores[winner]:.1%}, next {scores[selectable[1]]:.1%}"
        return f"its answers have the most support ({support}){borne_out}"
    if winner is clusters[0]:
        return "it is in the largest cluster"
    return (
        f"it is in the largest cluster that {'passes the examples' if checked else 'loads and gives values'}"
    )
