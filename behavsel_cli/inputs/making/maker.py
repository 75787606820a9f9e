"""Makes inputs for a task: seeded, repeatable, and within what the seeds say of it."""

from collections.abc import Callable, Iterator, Sequence
from random import Random
from typing import Any, NamedTuple, TypeVar

from behavsel_cli.model.cases import Case

Number = int | float
Complexity = tuple[int, float, str]  # The number of parts, their size, and text to settle ties.
Item = TypeVar("Item")

# Levels of strangeness. Below these, it counts the ways in which a case departs from the seeds.
FAR = 20  # Much larger than any seed, so that a right program may be too slow for it.
FOREIGN = 100  # Probably outside the task, such as an argument of another type.

_TRIES_PER_INPUT, _SPARE_TRIES = 4, 20  # Most proposals are new and fit. If not, the space is used up.
_FROM_PARENTS = 0.5  # The rest start from the seeds again, so that inputs do not drift away.
_MOST_SEEDS, _LONGEST_SEED = 200, 5000  # More add nothing to what is learnt, and each is read many times.


class Axis(NamedTuple):
    """One number of a case, or one length, which can move while the rest stays."""

    value: Number
    low: Number
    high: Number
    moved_to: Callable[[Any], Case | None]  # None if that leaves the task.


class Maker:
    def __init__(self, given: Sequence[Case], seed: int) -> None:
        self._rng = Random(seed)
        self._made = {item.identity for item in given}
        self._offered: list[Case] = []  # Handed out before anything is made up.
        self.seeds: list[Case] = []

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        """Up to `count` inputs that are new. About half descend from `parents`, if there are any."""
        made: list[Case] = []
        for _ in range(_TRIES_PER_INPUT * count + _SPARE_TRIES if self.seeds else 0):
            if len(made) == count:
                break
            family = parents if parents and self._rng.random() < _FROM_PARENTS else self.seeds
            item = self._offered.pop(0) if self._offered else self._propose(self._rng.choice(family))
            if (identity := item.identity) not in self._made:
                self._made.add(identity)
                if admitted := self.admit(item):
                    made.append(admitted)
        return made

    def _propose(self, parent: Case) -> Case:
        raise NotImplementedError

    def admit(self, item: Case) -> Case | None:
        """The input marked with its strangeness, or None if it lies outside the task."""
        return item

    def largest(self, count: int) -> list[Case]:
        """Inputs of the largest size allowed, which only a user's generator knows."""
        return []

    def axes(self, item: Case) -> list[Axis]:
        """Where to look for thresholds."""
        return []

    def allowed(self, cases: list[Case]) -> list[Case]:
        """Those of the cases on axes that the user's own rules allow, which are slow to ask one by one."""
        return cases

    def measure_by_given(self) -> None:
        """From now on, only the user's own cases say what is usual, and not calls that programs show."""

    def widen(self) -> None:
        """From now on, also makes inputs that the seeds give no reason for."""

    def simpler(self, item: Case) -> Iterator[Case]:
        raise NotImplementedError

    def complexity(self, item: Case) -> Complexity:
        raise NotImplementedError


def spread(items: Sequence[Item], most: int) -> list[Item]:
    """At most so many distinct ones, from all along the sequence."""
    distinct = list(dict.fromkeys(items))
    return distinct[:: len(distinct) // (most + 1) + 1][:most] if most > 0 else []


def usable_seeds(given: Sequence[Case]) -> list[Case]:
    """Huge seeds make slow, unreadable inputs, so they serve only if there are no others."""
    small = [item for item in given if len(item.call_text(None, _LONGEST_SEED)) < _LONGEST_SEED]
    return small[:: len(small) // _MOST_SEEDS + 1] or list(given[:1])
