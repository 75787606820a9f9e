"""Chooses generated inputs by trying many on a few programs, and keeping those that show something new."""

from collections import Counter
from collections.abc import Callable, Hashable
from typing import NamedTuple

from behavsel_cli.inputs.making.maker import Maker
from behavsel_cli.model.cases import Case

_NOVEL_SHARE = 0.5  # The rest are taken as they come, so that odd inputs do not outvote ordinary ones.
_REJECTED_SHARE = 0.2  # A few are worth having: the programs that cope with them tend to be the right ones.
_RARE = 20  # A sign is rare if one input in so many shows it.
_LAST_RESORT = 3  # Inputs that are kept if all are heavy.


class Trial(NamedTuple):
    """What the scouts did on one input."""

    signs: frozenset[Hashable]  # Branches taken, and how the scouts' answers fell apart.
    rejected: bool  # Most of them raised.
    heavy: bool


def explore(
    maker: Maker, count: int, scout: Callable[[list[Case]], list[Trial]], is_cheap: Callable[[], bool]
) -> list[Case]:
    """Up to `count` inputs, plainest first. If scouting is cheap, a second round builds on the first."""
    trials: dict[Case, Trial] = {}
    seen: Counter[Hashable] = Counter()
    novel: list[Case] = []
    for size in (count, count // 2):
        rare = [
            case for case in novel if min(seen[sign] for sign in trials[case].signs) <= count // _RARE + 1
        ]
        batch = maker.make(size, [case for case in rare if not trials[case].rejected])
        for case, trial in zip(batch, scout(batch) if batch else [], strict=True):
            trials[case] = trial
            if not trial.heavy:
                if any(sign not in seen for sign in trial.signs):
                    novel.append(case)
                seen.update(trial.signs)
        if not is_cheap():
            break
    light = [case for case, trial in trials.items() if not trial.heavy]
    light = light or sorted(trials, key=maker.complexity)[:_LAST_RESORT]
    surplus = [case for case in light if trials[case].rejected][int(count * _REJECTED_SHARE) :]
    ordinary = sorted(light, key=set(surplus).__contains__)
    chosen = list(dict.fromkeys([*novel[: round(count * _NOVEL_SHARE)], *ordinary]))[:count]
    return sorted(chosen, key=lambda case: (case.strangeness, maker.complexity(case)))
