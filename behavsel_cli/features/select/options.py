"""The options of `cluster` and `select`."""

from collections.abc import Callable
from dataclasses import dataclass

from behavsel_cli.behaviour.ranking import Rank
from behavsel_cli.model.cases import Expectation
from behavsel_cli.model.clusters import Question, Reaction
from behavsel_cli.tasks.options import Comparing, Sources, check_number, chosen

MOST_EXTRA = 100_000

Oracle = Callable[[Question], Expectation | Reaction]


@dataclass(frozen=True, kw_only=True)
class SelectOptions(Sources, Comparing):
    budget: int = 1
    rank: str = Rank.AUTO
    extra: int | None = None
    ask: int = 0
    oracle: Oracle | None = None  # Answers the questions, if there is no reference.
    repeat: int = 0  # Further runs under other seeds.
    min_agreement: float = 0.0
    brief: bool = False  # Only the picks are wanted, so errors need no message and reports no detail.

    def __post_init__(self) -> None:
        check_number("budget", self.budget, least=1)
        check_number("extra", self.extra or 0, most=MOST_EXTRA)
        check_number("ask", self.ask)
        check_number("repeat", self.repeat)
        check_number("min_agreement", self.min_agreement, most=1, whole=False)

    @property
    def method(self) -> Rank:
        return chosen("rank", self.rank, Rank)
