"""Chooses generated inputs by trying many on a few programs, and keeping those that show something new."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.model.cases import Case

_NOVEL_SHARE = 0.5
_REJECTED_SHARE = 0.2  # A few are worth having: the programs that cope with them tend to be the right ones.


class Sighting(NamedTuple):
    """What the scouts did on one input."""

    signs: frozenset[Hashable]  # Branches taken, and how the scouts' answers fell apart.
    rejected: bool  # Most of them raised.
    unfit: bool  # Too heavy, or malformed.


def explore(maker: Maker, count: int, scout: Callable[[list[Case]], list[Sighting]]) -> list[Case]:
    """Up to `count` inputs, plainest first. The second round builds on what the first found."""
    sightings: dict[Case, Sighting] = {}
    seen: Counter[Hashable] = Counter()
    novel: list[Case] = []
    for _ in range(2):
        rare = [
            item for item in novel if min(seen[sign] for sign in sightings[item].signs) <= count // 20 + 1
        ]
        batch = maker.make(count, [item for item in rare if not sightings[item].rejected])
        for item, sighting in zip(batch, scout(batch), strict=True):
            sightings[item] = sighting
            if not sighting.unfit:
                novel += [item] * any(sign not in seen for sign in sighting.signs)
                seen.update(sighting.signs)
    fit = [item for item, sighting in sightings.items() if not sighting.unfit] or list(sightings)
    surplus = [item for item in fit if sightings[item].rejected][int(count * _REJECTED_SHARE) :]
    ordinary = sorted(fit, key=set(surplus).__contains__)
    chosen = list(dict.fromkeys([*novel[: round(count * _NOVEL_SHARE)], *ordinary]))[:count]
    return sorted(chosen, key=lambda item: (item.strangeness, maker.complexity(item)))
