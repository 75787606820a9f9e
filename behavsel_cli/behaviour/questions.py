"""The input that is most worth asking about."""

import math
from collections.abc import Collection, Sequence

from behavsel_cli.behaviour.consensus import consensus_scores
from behavsel_cli.behaviour.ranking import contenders
from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster, Flaws, Question
from behavsel_cli.model.outcomes import Kind, Outcome

_EASY_TO_JUDGE = 80  # Characters of an input. Longer ones must split that much better.
_STRANGE_WEIGHT = 0.3
_FAILED = -2


def best_question(
    clusters: Sequence[Cluster], inputs: Sequence[Case], asked: Collection[Case]
) -> tuple[int, Question] | None:
    """The position whose answer is least predictable, or None if nothing splits the contenders."""
    rivals = contenders(clusters)
    if len(rivals) < 2:
        return None
    scores = consensus_scores(rivals, inputs, clusters, Flaws())
    # A larger cluster is likelier to be right, though its members are far from independent.
    chances = [scores[cluster] * math.sqrt(cluster.size) + 1e-9 for cluster in rivals]
    worth = {
        position: _information(rivals, chances, position)
        * _STRANGE_WEIGHT**item.strangeness
        / (1 + (len(item.call_text(None, 1000)) / _EASY_TO_JUDGE) ** 2)
        for position, item in enumerate(inputs)
        if not item.examples and item not in asked
    }
    position = max(worth, key=worth.__getitem__, default=None)
    if position is None or worth[position] < 1e-12:
        return None
    return position, Question(inputs[position], _answers(rivals, position))


def _information(rivals: list[Cluster], chances: list[float], position: int) -> float:
    shares: dict[int, float] = {}
    for cluster, chance in zip(rivals, chances, strict=True):
        if cluster.answers[position] != ALONE:
            answer = _FAILED if cluster.outcomes[position].failure else cluster.answers[position]
            shares[answer] = shares.get(answer, 0) + chance
    known, total = sum(shares.values()), sum(chances)
    entropy = -sum(share / known * math.log(share / known) for share in shares.values())
    # Where most programs fail, the input is probably invalid, and the question would be wasted.
    return entropy * known / total * math.sqrt(max(known - shares.get(_FAILED, 0), 0) / total)


def _answers(rivals: list[Cluster], position: int) -> list[tuple[Outcome, int]]:
    answers: dict[int, tuple[Outcome, int]] = {}
    for cluster in rivals:
        answer, outcome = cluster.answers[position], cluster.outcomes[position]
        if answer != ALONE and outcome.kind in (Kind.VALUE, Kind.ERROR):
            first, count = answers.get(answer, (outcome, 0))
            answers[answer] = first, count + cluster.size
    return sorted(answers.values(), key=lambda pair: -pair[1])
