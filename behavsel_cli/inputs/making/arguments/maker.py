"""Makes calls of a function, within what the seeds say of its arguments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import takewhile
from typing import Any

from behavsel_cli.inputs.making.arguments.harvest import calls_in, constants_in
from behavsel_cli.inputs.making.arguments.mutation import Mutator
from behavsel_cli.inputs.making.arguments.sense import Sense
from behavsel_cli.inputs.making.arguments.shrinking import arguments_complexity, simpler_arguments
from behavsel_cli.inputs.making.arguments.traits import Habits
from behavsel_cli.inputs.making.maker import Complexity, Maker, usable_seeds
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program

Run = Callable[[list[Case]], list[Row]]


class ArgumentsMaker(Maker):
    def __init__(
        self,
        given: Sequence[Case],
        programs: Sequence[Program],
        witnesses: Sequence[Program],
        entry: str,
        seed: int,
        run: Run,
    ) -> None:
        """`run` tries inputs on a few programs; it is used only if there is no seed to be found."""
        super().__init__(given, seed)
        usable = [item for item in usable_seeds(given) if not item.raises]
        trusted = [item for item in usable if not item.doubtful]
        found = [item for item in calls_in(programs, entry) if item.identity not in self._made]
        others = [item for item in usable if item.doubtful] + found
        if not trusted and not others:
            from behavsel_cli.inputs.making.arguments.first_seeds import first_seeds

            found = trusted = [
                generated_case(Arguments(args)) for args in first_seeds(witnesses, entry, seed, run)
            ]
        if not trusted and not others:
            return
        if trusted:
            counts = {len(item.call.args) for item in trusted}
        else:
            counts = {Counter(len(item.call.args) for item in others).most_common(1)[0][0]}
        others = [item for item in others if len(item.call.args) in counts]
        self._keywords = list(dict.fromkeys(name for item in trusted + others for name in item.call.kwargs))
        self._width = max(counts)
        self._learn(trusted, others, programs, witnesses)
        self._offered = [item for item in found if len(item.call.args) in counts]

    def _learn(
        self,
        trusted: list[Case],
        others: list[Case],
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

    def _flat(self, item: Case) -> tuple[Any, ...]:
        """Keyword arguments as further positions. `...` stands for one that the call leaves out."""
        if not self._keywords:
            return tuple(item.call.args)
        padding = [...] * (self._width - len(item.call.args))
        return (*item.call.args, *padding, *(item.call.kwargs.get(name, ...) for name in self._keywords))

    def _input(self, flat: tuple[Any, ...]) -> Case:
        if not self._keywords:
            return generated_case(Arguments(flat))
        named = zip(self._keywords, flat[self._width :], strict=True)
        args = tuple(takewhile(lambda value: value is not ..., flat[: self._width]))
        return generated_case(Arguments(args, {name: value for name, value in named if value is not ...}))

    def _propose(self, parent: Case) -> Case:
        return self._input(self._mutator.propose(self._flat(parent)))

    def admit(self, item: Case) -> Case | None:
        strangeness = self._sense.strangeness(self._flat(item))
        if strangeness is None:
            return None
        return generated_case(item.call, strangeness)

    def simpler(self, item: Case) -> Iterator[Case]:
        """Never stranger than `item`, so that shrinking does not trade a plain fault for a doubtful one."""
        known = (
            self.seeds
            and len(item.call.args) <= self._width
            and item.call.kwargs.keys() <= set(self._keywords)
        )
        for flat in simpler_arguments(self._flat(item)) if known else ():
            admitted = self.admit(self._input(flat))
            if admitted and admitted.strangeness <= item.strangeness:
                yield admitted

    def complexity(self, item: Case) -> Complexity:
        return arguments_complexity(item)
