"""Numbers a sketch's fills, smallest constants first, so that any stretch of them can be handed out.

The order is by the sum of the integers' magnitudes, then by the holes that change the syntax, then by
each integer in turn (0, 1, -1, 2, …), then by the remaining choices.
"""

from __future__ import annotations

from itertools import chain, product
from math import comb, prod

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator, Sequence
    from typing import Any

_MOST_KEPT_TAILS = 100_000


def digits(number: int, sizes: Sequence[int]) -> list[int]:
    """The choices that come `number` places into a product of these sizes."""
    chosen = []
    for size in reversed(sizes):
        number, digit = divmod(number, size)
        chosen.append(digit)
    return chosen[::-1]


def _product_from(pools: list[Sequence[Any]], skip: int) -> Iterator[tuple[Any, ...]]:
    if not skip:
        return product(*pools)
    first = digits(skip, [len(pool) for pool in pools])
    fixed = [[pool[first[at]]] for at, pool in enumerate(pools)]
    later = (
        product(*fixed[:at], pools[at][first[at] + 1 :], *pools[at + 1 :])
        for at in reversed(range(len(pools)))
    )
    return chain(product(*fixed), chain.from_iterable(later))


class FillOrder:
    """An integer's cost is how much larger its magnitude is than the smallest in the range."""

    def __init__(self, low: int, high: int, integers: int, variants: int, pools: Sequence[Sequence[Any]]):
        self._low, self._high, self._integers = low, high, integers
        self._variants, self._pools = variants, pools
        self._choices = prod(map(len, pools))
        self._least = abs(min(max(0, low), high))
        self._dearest = max(-low, high) - self._least
        self._tails: dict[int, list[tuple[int, ...]]] = {}
        self._counts: dict[tuple[int, int], int] = {}
        # One hole's costs have the generating function (1 + z - z^(a+1) - z^(b+1)) / (1 - z), where costs
        # up to a come in both signs and b is the dearest. These are the powers of its numerator.
        terms = ((0, 1), (1, 1), (max(0, min(-low, high)) + 1, -1), (self._dearest + 1, -1))
        self._numerators = [{0: 1}]
        for _ in range(integers):
            power: dict[int, int] = {}
            for (exponent, factor), (step, sign) in product(self._numerators[-1].items(), terms):
                power[exponent + step] = power.get(exponent + step, 0) + factor * sign
            self._numerators.append({exponent: factor for exponent, factor in power.items() if factor})

    def runs(self, start: int) -> Iterator[tuple[int, Iterator[tuple[Any, ...]]]]:
        """The fills from `start` on, as variants with their fills: (integers, choice, choice, …)."""
        first_cost = self._cost_at(start // (self._variants * self._choices))
        start -= self._up_to(self._integers, first_cost - 1) * self._variants * self._choices
        first_variant, start = divmod(start, self._exactly(self._integers, first_cost) * self._choices)
        skipped_integers, skipped_choices = divmod(start, self._choices)
        for cost in range(first_cost, self._integers * self._dearest + 1):
            for variant in range(first_variant, self._variants):
                for group in self._groups((), self._integers, cost, skipped_integers):
                    yield variant, _product_from([group, *self._pools], skipped_choices)
                    skipped_choices = 0
                skipped_integers = 0
            first_variant = 0

    def _up_to(self, holes: int, cost: int) -> int:
        """How many ways there are to fill so many holes at no more than this cost."""
        if (holes, cost) not in self._counts:
            self._counts[holes, cost] = sum(
                factor * comb(cost - exponent + holes, holes)
                for exponent, factor in self._numerators[holes].items()
                if exponent <= cost
            )
        return self._counts[holes, cost]

    def _exactly(self, holes: int, cost: int) -> int:
        return self._up_to(holes, cost) - self._up_to(holes, cost - 1)

    def _cost_at(self, position: int) -> int:
        low, high = 0, min(position, self._integers * self._dearest)
        while low < high:
            middle = (low + high) // 2
            if self._up_to(self._integers, middle) > position:
                high = middle
            else:
                low = middle + 1
        return low

    def _values(self, cost: int) -> list[int]:
        size = self._least + cost
        return [value for value in ((size, -size) if size else (0,)) if self._low <= value <= self._high]

    def _first_costs(self, holes: int, cost: int) -> range:
        """What the first hole may cost if all of them are to cost this much."""
        return range(max(0, cost - (holes - 1) * self._dearest), min(cost, self._dearest) + 1)

    def _groups(
        self, head: tuple[int, ...], holes: int, cost: int, skip: int
    ) -> Iterator[list[tuple[int, ...]]]:
        if holes <= 2:
            yield list(map(head.__add__, self._tail(holes, cost)[skip:]))
            return
        for first in self._first_costs(holes, cost):
            count = self._exactly(holes - 1, cost - first)
            for value in self._values(first):
                if skip < count:
                    yield from self._groups((*head, value), holes - 1, cost - first, skip)
                skip = max(0, skip - count)

    def _tail(self, holes: int, cost: int) -> list[tuple[int, ...]]:
        """Every way to fill the last holes. They are kept, so that most fills are put together in C."""
        if holes < 2:
            return [(value,) for value in self._values(cost)] if holes else [()]
        if cost not in self._tails:
            if sum(map(len, self._tails.values())) > _MOST_KEPT_TAILS:
                self._tails.clear()
            self._tails[cost] = [
                pair
                for first in self._first_costs(holes, cost)
                for pair in product(self._values(first), self._values(cost - first))
            ]
        return self._tails[cost]
