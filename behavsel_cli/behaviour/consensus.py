"""Scores clusters by how many of the other programs give the same answer, input by input.

Every weight here was kept only because it gained on more than one pool of real programs.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster
from behavsel_cli.model.outcomes import Kind

_HABIT_DISCOUNT = 0.6  # An answer that a program gives to most inputs says less about this one.
_CONSTANT_VOTE = 0.2
_GIVEN_WEIGHT = 3.0
_STRANGE_WEIGHT = 0.5  # For each way in which a generated input departs from the seeds.
_UNKNOWN_WEIGHT = 0.1  # A call cut short is nearly left out: slow programs are often right.
_GUESS_BONUS = 0.5


def input_weight(item: Case) -> float:
    return _STRANGE_WEIGHT**item.strangeness if item.generated else _GIVEN_WEIGHT


def consensus_scores(voters: Sequence[Cluster], inputs: Sequence[Case]) -> dict[Cluster, float]:
    """From 0 to 1: the votes that a cluster's answers draw, as a share of the most that any could."""
    votes: list[defaultdict[int, float]] = [defaultdict(float) for _ in inputs]
    for cluster in voters:
        for position, answer, vote in _votes_of(cluster):
            votes[position][answer] += vote
    weights = list(map(input_weight, inputs))
    tops = [max(column.values(), default=0) for column in votes]
    backing = {
        cluster: sum(votes[position].get(cluster.answers[position], 0) for position, _ in cluster.guessed)
        for cluster in voters
    }
    most_backing = max(backing.values(), default=0)
    scores = {}
    for cluster in voters:
        drawn = attainable = 0.0
        for weight, column, top, answer, outcome in zip(
            weights, votes, tops, cluster.answers, cluster.outcomes, strict=True
        ):
            drawn += weight * column.get(answer, 0)
            attainable += weight * top * (_UNKNOWN_WEIGHT if outcome.kind is Kind.UNKNOWN else 1)
        bonus = (
            (1 + _GUESS_BONUS * backing[cluster] / most_backing) / (1 + _GUESS_BONUS) if most_backing else 1
        )
        scores[cluster] = round(bonus * drawn / (attainable or 1), 12)
    return scores


def _votes_of(cluster: Cluster) -> list[tuple[int, int, float]]:
    answers = cluster.answers
    returned = [
        at for at, outcome in enumerate(cluster.outcomes) if not outcome.failure and answers[at] != ALONE
    ]
    habits = Counter([answers[at] for at in returned])
    weight = cluster.size * (_CONSTANT_VOTE if len(habits) == 1 else 1)
    return [
        (at, answers[at], weight * (1 - _HABIT_DISCOUNT * habits[answers[at]] / len(returned)))
        for at in returned
    ]
