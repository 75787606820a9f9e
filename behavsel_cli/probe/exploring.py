"""Chooses generated inputs by trying many on a few programs, and keeping those that show something new."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from behavsel_cli.model.inputs import Input
from behavsel_cli.probe.maker import Maker
from behavsel_cli.probe.shrinking import complexity


class Sighting(NamedTuple):
    """What the scouts did on one input."""

    signs: frozenset[Hashable]  # Branches taken, and how the scouts' answers fell apart.
    flaw: int  # 0 for a sound input. More if it is too heavy for the scouts, or they all reject it.


def explore(maker: Maker, count: int, scout: Callable[[list[Input]], list[Sighting]]) -> list[Input]:
    """Up to `count` inputs, plainest first. The second round builds on what the first found."""
    sightings: dict[Input, Sighting] = {}
    seen: Counter[Hashable] = Counter()
    novel: list[Input] = []
    for _ in range(2):
        rare = [
            item for item in novel if min(seen[sign] for sign in sightings[item].signs) <= count // 20 + 1
        ]
        batch = maker.make(count, rare)
        for item, sighting in zip(batch, scout(batch), strict=True):
            sightings[item] = sighting
            if not sighting.flaw:
                novel += [item] * any(sign not in seen for sign in sighting.signs)
                seen.update(sighting.signs)
    least = min((sighting.flaw for sighting in sightings.values()), default=0)
    ordinary = [item for item, sighting in sightings.items() if sighting.flaw <= max(least, 1)]
    ordinary.sort(key=lambda item: sightings[item].flaw)
    chosen = list(dict.fromkeys([*novel[: max(1, count // 2)], *ordinary]))[:count]
    return sorted(chosen, key=lambda item: (item.strangeness, complexity(item)))
