"""Scores clusters by how many of the other programs give the same answer, input by input.

The weights were kept only because they gained on more than one pool of real programs.
"""

from collections import Counter, defaultdict
from collections.abc import Sequence

from behavsel_cli.model.cases import Case
from behavsel_cli.model.clusters import ALONE, Cluster, Flaws
from behavsel_cli.model.outcomes import Kind, Outcome

_GUESS_BONUS = 0.5
_HABIT_DISCOUNT = 0.65  # An answer that a program gives to most inputs says less about this one.
_LARGE_POOL = 40  # In a smaller one that discount shrinks, or two wrong Trues would outvote three Falses.
_CONSTANT_VOTE = 0.2
_MENDED_SHARE = 0.99  # A near tie goes to a program that runs as it was written.
_GIVEN_WEIGHT = 3.0
_STRANGE_WEIGHT = 0.25  # For each way in which a generated input departs from the seeds.
_REFUSAL = -2  # Programs that refuse an input agree on that, whichever exception each chose.

Ballot = list[int]  # A cluster's answer to each input, or ALONE where it has none.
Votes = list[defaultdict[int, float]]  # For each input, by answer.


def input_weight(item: Case) -> float:
    return _STRANGE_WEIGHT**item.strangeness if item.generated else _GIVEN_WEIGHT


def kept_share(cluster: Cluster, flaws: Flaws) -> float:
    """Of its score."""
    return _MENDED_SHARE if flaws.all_mended(cluster) else 1


def ballot_of(cluster: Cluster, inputs: Sequence[Case]) -> Ballot:
    """A value is an answer, and so is the program's own `raise`. A slip or a hang is none."""
    return [
        answer if not outcome.failure else _REFUSAL if _is_fair_refusal(outcome, case) else ALONE
        for answer, outcome, case in zip(cluster.answers, cluster.outcomes, inputs, strict=True)
    ]


def _is_fair_refusal(outcome: Outcome, case: Case) -> bool:
    """Models often guard against a single item, where the task has an answer for it."""
    is_own = outcome.kind is Kind.ERROR and outcome.failure is not None and outcome.failure.deliberate
    return is_own and not (case.generated and case.call.has_single_item)


def cast(votes: Votes, ballot: Ballot, sizes: dict[int, float]) -> None:
    for column, answer in zip(votes, ballot, strict=True):
        if answer != ALONE:
            column[answer] += sizes[answer]


class Tally:
    """The votes of some clusters, and what each cluster draws of them."""

    def __init__(
        self, voters: Sequence[Cluster], inputs: Sequence[Case], everyone: Sequence[Cluster]
    ) -> None:
        self._discount = _HABIT_DISCOUNT * min(1, sum(it.size for it in everyone) / _LARGE_POOL)
        self.weights = list(map(input_weight, inputs))
        self.ballots = {cluster: ballot_of(cluster, inputs) for cluster in voters}
        self.votes: Votes = [defaultdict(float) for _ in inputs]
        for cluster, ballot in self.ballots.items():
            cast(self.votes, ballot, self.vote_sizes(ballot, cluster.size))
        self.most_backing = max(map(self.backing, voters), default=0)

    def vote_sizes(
        self, ballot: Ballot, size: int, more_alike: int = 0, more_unlike: int = 0
    ) -> dict[int, float]:
        """What a cluster's vote for each of its answers counts, were it to give so many more answers."""
        habits = Counter(ballot)
        answered = len(ballot) - habits.pop(ALONE, 0) + more_alike + more_unlike
        weight = size * (_CONSTANT_VOTE if len(habits) == 1 and not more_unlike else 1)
        return {
            answer: weight * (1 - self._discount * (times + more_alike) / answered)
            for answer, times in habits.items()
        }

    def drawn(self, cluster: Cluster) -> float:
        cells = zip(self.weights, self.votes, self.ballots[cluster], strict=True)
        return sum([weight * column.get(answer, 0) for weight, column, answer in cells])

    def backing(self, cluster: Cluster) -> float:
        """The votes for the guesses that it bears out."""
        ballot = self.ballots[cluster]
        return sum([self.votes[position].get(ballot[position], 0) for position, _ in cluster.guessed])

    def bonus(self, backing: float) -> float:
        if not self.most_backing:
            return 1
        return (1 + _GUESS_BONUS * backing / self.most_backing) / (1 + _GUESS_BONUS)


def consensus_scores(
    voters: Sequence[Cluster], inputs: Sequence[Case], everyone: Sequence[Cluster], flaws: Flaws
) -> dict[Cluster, float]:
    """From 0 to 1: the votes that a cluster's answers draw, as a share of the most that any could."""
    tally = Tally(voters, inputs, everyone)
    columns = zip(tally.weights, tally.votes, strict=True)
    attainable = sum(weight * max(column.values(), default=0) for weight, column in columns) or 1
    scores = {it: tally.bonus(tally.backing(it)) * tally.drawn(it) * kept_share(it, flaws) for it in voters}
    # Rounded, so that the order of the inputs, and so of the sums, settles no tie.
    return {it: round(score / attainable, 12) for it, score in scores.items()}
