"""The order in which clusters are picked from."""

from collections.abc import Sequence
from enum import StrEnum
from typing import NamedTuple

from behavsel_cli.behaviour.consensus import consensus_scores
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import Cluster, Flaws, Ranking


class Rank(StrEnum):
    AUTO = "auto"
    SIZE = "size"
    CONSENSUS = "consensus"


class Standing(NamedTuple):
    """What counts before size or support, weightiest first. Less is better."""

    fails: bool
    gives_nothing: bool
    does_not_load: bool
    missed: int
    broken: bool
    erratic: bool


def standing(cluster: Cluster, flaws: Flaws) -> Standing:
    erratic = flaws.erratic.issuperset(cluster.members)
    return Standing(
        not cluster.passes_examples,
        not cluster.gives_value,
        not cluster.loads,
        len(cluster.missed),
        cluster.broken,
        erratic,
    )


def contenders(clusters: Sequence[Cluster]) -> list[Cluster]:
    """Those that give values and pass the examples or, failing that, miss the fewest."""
    giving = [cluster for cluster in clusters if cluster.gives_value and cluster.loads]
    fewest = min((len(cluster.missed) for cluster in giving), default=0)
    return [cluster for cluster in giving if len(cluster.missed) == fewest]


def are_far_off(clusters: Sequence[Cluster], inputs: Sequence[Case]) -> bool:
    """Whether each misses most of the examples. Then those may be wrong, and one more passed says little."""
    examples = sum(bool(item.examples) for item in inputs)
    return all(2 * len(it.missed) > examples for it in clusters if it.loads)


def voters(clusters: Sequence[Cluster], flaws: Flaws) -> list[Cluster]:
    """An erratic cluster's answers are those of one run only."""
    rivals, erratic = contenders(clusters), flaws.erratic
    return [cluster for cluster in rivals if not erratic.issuperset(cluster.members)] or rivals


def rank(clusters: Sequence[Cluster], inputs: Sequence[Case], method: Rank, flaws: Flaws) -> Ranking:
    """`clusters` come largest first, ties by smallest index, which settles what nothing else does."""
    evidence = any(item.generated or item.guesses for item in inputs)
    by_consensus = method is Rank.CONSENSUS or (method is Rank.AUTO and evidence)
    scores = consensus_scores(voters(clusters, flaws), inputs, clusters, flaws) if by_consensus else {}
    best_first = sorted(
        clusters,
        key=lambda it: (standing(it, flaws), -scores.get(it, 0), -it.size, flaws.all_mended(it)),
    )
    best = best_first[0]
    usable = best.passes_examples and best.gives_value
    order = clusters if method is Rank.SIZE else best_first if usable else []
    selectable = [cluster for cluster in order if cluster.passes_examples]
    chosen = set(selectable)
    rejected = sorted((it for it in best_first if it not in chosen), key=lambda it: not it.gives_value)
    # Programs that lack the same name do not agree on an answer.
    agreement = best.size / sum(it.size for it in clusters) if usable and not best.broken else 0.0
    if not selectable:
        return Ranking([], rejected, agreement, "", by_consensus, tied=False)
    winner, *others = selectable
    peers = [it for it in others if method is Rank.SIZE or standing(it, flaws) == standing(winner, flaws)]
    tied = bool(peers) and scores.get(winner, winner.size) == scores.get(peers[0], peers[0].size)
    reason = _why(winner, peers, clusters, inputs, scores, tied) + _passed_over(winner, others, scores, flaws)
    return Ranking(selectable, rejected, agreement, reason, by_consensus, tied)


def _why(
    winner: Cluster,
    peers: list[Cluster],
    clusters: Sequence[Cluster],
    inputs: Sequence[Case],
    scores: dict[Cluster, float],
    tied: bool,
) -> str:
    checked = any(item.examples for item in inputs)
    if checked and sum(it.passes_examples for it in clusters) == 1 < len(clusters):
        return "its cluster is the only one that passes the examples"
    if tied:
        return f"it comes first of clusters that tie {'in support' if scores else 'for largest'}"
    if peers and winner in scores:
        guesses = sum(len(item.guesses) for item in inputs)
        borne_out = f", and it bears out {len(winner.guessed)} of {guesses} guesses" if guesses else ""
        support = f"{scores[winner]:.1%}, next {scores[peers[0]]:.1%}"
        return f"its answers have the most support ({support}){borne_out}"
    if winner is clusters[0]:
        return "it is in the largest cluster"
    return (
        f"it is in the largest cluster that {'passes the examples' if checked else 'loads and gives values'}"
    )


def _passed_over(winner: Cluster, others: list[Cluster], scores: dict[Cluster, float], flaws: Flaws) -> str:
    """Names the flaw of clusters that might have won without it."""
    demoted = [
        it
        for it in others
        if it.gives_value
        and standing(it, flaws) > standing(winner, flaws)
        and (it.size >= winner.size or scores.get(it, 0) > scores.get(winner, 0))
    ]
    found = {
        "raise NameError or ImportError": any(it.broken for it in demoted),
        "disagree with themselves": any(flaws.unstable >= set(it.members) for it in demoted),
        "depend on the order of the calls": any(flaws.order_dependent >= set(it.members) for it in demoted),
    }
    named = " or ".join(flaw for flaw, present in found.items() if present)
    return f", leaving aside those that {named}" if named else ""
