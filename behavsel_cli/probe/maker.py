"""Makes inputs for a task: seeded, repeatable, and within what the seeds say of it."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from random import Random
from typing import Any

from behavsel_cli.model.inputs import Input
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program
from behavsel_cli.probe.harvest import calls_in, constants_in
from behavsel_cli.probe.mutation import Mutator
from behavsel_cli.probe.sense import Sense
from behavsel_cli.probe.shrinking import simpler_arguments
from behavsel_cli.probe.tokens import TokenMutator
from behavsel_cli.probe.traits import Habits

Run = Callable[[list[Input]], list[Row]]
_TRIES_PER_INPUT = 4
_MOST_SEEDS, _LONGEST_SEED = 200, 5000


class Maker:
    def __init__(self, given: Sequence[Input], seed: int) -> None:
        self._rng = Random(seed)
        self._made = {item.identity for item in given}
        self._offered: list[Input] = []  # Handed out before anything is made up.
        self.seeds: list[Input] = []

    def make(self, count: int, parents: Sequence[Input] = ()) -> list[Input]:
        """Up to `count` inputs that are new. About half descend from `parents`, if there are any."""
        made: list[Input] = []
        for _ in range(_TRIES_PER_INPUT * count + 20 if self.seeds else 0):
            if len(made) == count:
                break
            family = parents if parents and self._rng.random() < 0.5 else self.seeds
            item = self._offered.pop(0) if self._offered else self._propose(self._rng.choice(family))
            if (identity := item.identity) not in self._made:
                self._made.add(identity)
                if admitted := self.admit(item):
                    made.append(admitted)
        return made

    def _propose(self, parent: Input) -> Input:
        raise NotImplementedError

    def admit(self, item: Input) -> Input | None:
        """The input marked with its strangeness, or None if it lies outside the task."""
        return item

    def simpler(self, item: Input) -> Iterator[Input]:
        raise NotImplementedError


def _usable(given: Sequence[Input]) -> list[Input]:
    """Huge seeds make slow, unreadable inputs, so they serve only if there are no others."""
    small = [item for item in given if len(item.call_text(None, _LONGEST_SEED)) < _LONGEST_SEED]
    return small[:: len(small) // _MOST_SEEDS + 1] or list(given[:1])


class StdinMaker(Maker):
    def __init__(self, given: Sequence[Input], seed: int) -> None:
        super().__init__(given, seed)
        self.seeds = _usable(given)
        self._mutator = TokenMutator(self._rng, [item.stdin or "" for item in self.seeds])

    def _propose(self, parent: Input) -> Input:
        return Input(stdin=self._mutator.propose(parent.stdin or ""), generated=True)

    def simpler(self, item: Input) -> Iterator[Input]:
        return (Input(stdin=text, generated=True) for text in self._mutator.simpler(item.stdin or ""))


class CallMaker(Maker):
    def __init__(
        self,
        given: Sequence[Input],
        programs: Sequence[Program],
        witnesses: Sequence[Program],
        entry: str,
        seed: int,
        run: Run,
    ) -> None:
        """`run` tries inputs on a few programs; it is used only if there is no seed to be found."""
        super().__init__(given, seed)
        usable = [item for item in _usable(given) if not item.raises]
        trusted = [item for item in usable if not item.doubtful]
        found = [item for item in calls_in(programs, entry) if item.identity not in self._made]
        others = [item for item in usable if item.doubtful] + found
        if not trusted and not others:
            from behavsel_cli.probe.first_seeds import first_seeds

            found = trusted = [
                Input(args, generated=True) for args in first_seeds(witnesses, entry, seed, run)
            ]
        if not trusted and not others:
            return
        if trusted:
            counts = {len(item.args) for item in trusted}
        else:
            counts = {Counter(len(item.args) for item in others).most_common(1)[0][0]}
        others = [item for item in others if len(item.args) in counts]
        self._keywords = list(dict.fromkeys(name for item in trusted + others for name in item.kwargs))
        self._width = max(counts)
        self._learn(trusted, others, programs, witnesses)
        self._offered = [item for item in found if len(item.args) in counts]

    def _learn(
        self,
        trusted: list[Input],
        others: list[Input],
        programs: Sequence[Program],
        witnesses: Sequence[Program],
    ) -> None:
        shown = sum(not item.generated for item in trusted or others)
        for _ in range(2):  # The second time without the seeds that the first found to be out of place.
            habits = Habits(list(map(self._flat, trusted)), list(map(self._flat, others)))
            self._sense = Sense(habits, shown, witnesses)
            others = [item for item in others if self.admit(item)] or ([] if trusted else others)
        self.seeds = trusted * (len(others) // (2 * len(trusted) or 1) + 1) + others
        self._mutator = Mutator(self._rng, habits, constants_in(programs), self._sense.with_floats)

    def _flat(self, item: Input) -> tuple[Any, ...]:
        """Keyword arguments as further positions. `...` stands for one that the call leaves out."""
        if not self._keywords:
            return item.args
        padding = [...] * (self._width - len(item.args))
        return (*item.args, *padding, *(item.kwargs.get(name, ...) for name in self._keywords))

    def _input(self, flat: tuple[Any, ...]) -> Input:
        if not self._keywords:
            return Input(flat, generated=True)
        named = zip(self._keywords, flat[self._width :], strict=True)
        args = tuple(takewhile(lambda value: value is not ..., flat[: self._width]))
        return Input(args, {name: value for name, value in named if value is not ...}, generated=True)

    def _propose(self, parent: Input) -> Input:
        return self._input(self._mutator.propose(self._flat(parent)))

    def admit(self, item: Input) -> Input | None:
        strangeness = self._sense.strangeness(self._flat(item))
        if strangeness is None:
            return None
        return Input(item.args, item.kwargs, generated=True, strangeness=strangeness)

    def simpler(self, item: Input) -> Iterator[Input]:
        """Never stranger than `item`, so that shrinking does not trade a plain fault for a doubtful one."""
        known = self.seeds and len(item.args) <= self._width and item.kwargs.keys() <= set(self._keywords)
        for flat in simpler_arguments(self._flat(item)) if known else ():
            admitted = self.admit(self._input(flat))
            if admitted and admitted.strangeness <= item.strangeness:
                yield admitted
