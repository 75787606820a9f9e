"""The member that best stands for a cluster."""

from collections import Counter
from collections.abc import Hashable, Sequence
from typing import Any

from behavsel_cli.behaviour.results import Results
from behavsel_cli.model.clusters import Flaws
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.values import Alias


class Typical:
    """Members agree on the inputs tried, but a test can still tell a tuple from a list, and an odd one out
    more often hides a fault."""

    def __init__(self, results: Results, flaws: Flaws, by_copies: bool) -> None:
        self._results, self._flaws, self._by_copies = results, flaws, by_copies

    def member(self, members: Sequence[int]) -> int:
        """Of the unflawed that return the commonest types: the one written most often, then the first."""
        types = self._types(members)
        alike = Counter(types.values())

        def merit(index: int) -> tuple[object, ...]:
            lazy = any(isinstance(kind, str) for kind in types[index])  # A plain list before a `filter`.
            return self._flawed(index), -alike[types[index]], lazy, self._precedence(index)

        return min(members, key=merit)

    def might_change(self, members: Sequence[int], joiners: Sequence[int]) -> bool:
        """Whether the choice could be another, were some of `joiners` to become members."""
        chosen, types = self.member(members), self._types(members)
        alike = Counter(types.values())
        lead = alike.pop(types[chosen]) - max(alike.values(), default=0)
        if any(self._flawed(chosen)) or len(joiners) > lead:
            return True
        # They may draw level with other types, which counts only if those would then come first.
        rivals = [*joiners, *(it for it in members if types[it] != types[chosen] and len(joiners) == lead)]
        lazy = any(isinstance(kind, str) for kind in types[chosen])
        return any(lazy or self._precedence(index) < self._precedence(chosen) for index in rivals)

    def _flawed(self, index: int) -> tuple[bool, ...]:
        return index in self._flaws.erratic, index in self._flaws.strained, index in self._flaws.mended

    def _precedence(self, index: int) -> tuple[int, int]:
        copies = len(self._results.twins[self._results.places[index]])
        return -copies if self._by_copies else 0, index

    def _types(self, members: Sequence[int]) -> dict[int, tuple[Hashable, ...]]:
        places, rows = self._results.places, self._results.rows
        by_place = {place: _types_in(rows[place]) for place in {places[index] for index in members}}
        return {index: by_place[places[index]] for index in members}


def _types_in(row: Row) -> tuple[Hashable, ...]:
    return tuple([_type(outcome.value) for outcome in row])


def _type(value: Any) -> Any:
    """A string for what only stands in for a plain value."""
    if type(value) in (list, tuple) and value:
        return type(value), type(value[0])
    return value.name if type(value) is Alias else type(value)
