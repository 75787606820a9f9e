"""Inputs from an explicit domain: all of them, or a seeded draw that never builds the whole."""

import math
import random
from collections.abc import Iterator, Sequence
from functools import partial
from itertools import islice, product
from typing import Any

from behavsel_cli.inputs.making.arguments.shrinking import arguments_complexity, simpler_arguments
from behavsel_cli.inputs.making.maker import Axis, Complexity, Maker
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain, generated_case

_EDGES_IN_A_DRAW, _NUMBERS_IN_A_DRAW = 10, 4  # At most one in so many: the rest must cover the whole.
_PLANTINGS = 4  # Of each number, among other arguments, since a threshold may matter only for some of those.


def _count(domain: Domain) -> int:
    values = domain.values
    return values.stop - values.start if isinstance(values, range) else len(values)  # len() stops at 2**63.


def domain_size(domains: Sequence[Domain]) -> int:
    return math.prod(map(_count, domains))


def domain_inputs(
    domains: Sequence[Domain], most: int, seed: int, numbers: Sequence[float] = ()
) -> list[Case]:
    """Simplest first. A draw starts with each range's ends, and the values around zero and `numbers`."""
    if domain_size(domains) <= most:
        points = list(product(*(range(_count(domain)) for domain in domains)))
    else:
        rng = random.Random(seed)
        edges = [_edges(domain) for domain in domains]
        drawn = dict.fromkeys(tuple(map(rng.choice, edges)) for _ in range(most // _EDGES_IN_A_DRAW))
        for point in islice(_planted(domains, numbers, rng), most // _NUMBERS_IN_A_DRAW):
            drawn[point] = None
        while len(drawn) < most:
            drawn[tuple(rng.randrange(_count(domain)) for domain in domains)] = None
        points = list(drawn)
    points.sort(key=lambda point: _distance(domains, point))
    return [Case(Arguments(_values(domains, point))) for point in points]


def contains(domains: Sequence[Domain], item: Case) -> bool:
    pairs = zip(domains, item.call.args, strict=True)
    return all(
        (type(value) is int or not isinstance(domain.values, range)) and value in domain.values
        for domain, value in pairs
    )


def _values(domains: Sequence[Domain], point: tuple[int, ...]) -> tuple[Any, ...]:
    return tuple(domain.values[position] for domain, position in zip(domains, point, strict=True))


def _edges(domain: Domain) -> list[int]:
    count = _count(domain)
    zero = -domain.values.start if isinstance(domain.values, range) else 0
    return [position for position in (0, count - 1, zero - 1, zero, zero + 1) if 0 <= position < count]


def _planted(
    domains: Sequence[Domain], numbers: Sequence[float], rng: random.Random
) -> Iterator[tuple[int, ...]]:
    for _, number, step in product(range(_PLANTINGS), numbers, (0, -1, 1)):
        for at, domain in enumerate(domains):
            if isinstance(domain.values, range) and int(number) + step in domain.values:
                point = [rng.randrange(_count(it)) for it in domains]
                point[at] = domain.values.index(int(number) + step)
                yield tuple(point)


def _distance(domains: Sequence[Domain], point: tuple[int, ...]) -> tuple[int, int]:
    steps = [
        domain.values[position] if isinstance(domain.values, range) else position
        for domain, position in zip(domains, point, strict=True)
    ]
    return sum(map(abs, steps)), sum(step < 0 for step in steps)


class DomainMaker(Maker):
    """Makes nothing, and shrinks within the domain."""

    def __init__(self, domains: Sequence[Domain]) -> None:
        super().__init__([], 0)
        self._domains = domains

    def axes(self, item: Case) -> list[Axis]:
        args = item.call.args

        def moved_to(at: int, value: int) -> Case:
            return Case(Arguments((*args[:at], value, *args[at + 1 :])))

        return [
            Axis(args[at], domain.values[0], domain.values[-1], partial(moved_to, at))
            for at, domain in enumerate(self._domains)
            if isinstance(domain.values, range)
        ]

    def simpler(self, item: Case) -> Iterator[Case]:
        for args in simpler_arguments(item.call.args) if len(item.call.args) == len(self._domains) else ():
            if contains(self._domains, option := generated_case(Arguments(args))):
                yield option

    def complexity(self, item: Case) -> Complexity:
        return arguments_complexity(item)
