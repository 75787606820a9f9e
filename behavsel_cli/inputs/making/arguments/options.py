"""Values for the optional parameters that no seed gives."""

from collections.abc import Sequence
from random import Random
from typing import Any

from behavsel_cli.inputs.making.arguments.first_seeds import likely_values
from behavsel_cli.inputs.making.arguments.mutation import Mutator
from behavsel_cli.inputs.making.arguments.odds import Odds
from behavsel_cli.inputs.making.arguments.places import places
from behavsel_cli.inputs.making.arguments.traits import SeedTraits
from behavsel_cli.source.constants import Constants
from behavsel_cli.source.parameters import Parameter

_AT_ONCE = (1, 1, 2, 3)  # Options often matter only together, as a limit and how to cut at it.


class OptionMutator:
    def __init__(self, rng: Random, parameters: Sequence[Parameter], constants: Constants) -> None:
        self._rng = rng
        self._values = {it.name: likely_values(it, rng) for it in parameters}
        self._mutators = {
            name: Mutator(rng, SeedTraits([(it,) for it in values], []), constants, with_floats=False)
            for name, values in self._values.items()
        }

    def changed(self, options: dict[str, Any], args: tuple[Any, ...]) -> dict[str, Any]:
        rng = self._rng
        if not self._values or rng.random() >= Odds.SET_OPTION:
            return options
        words = [word for _, part in places(args) if type(part) is str for word in part.split()]
        changed = dict(options)
        for name in rng.choices(list(self._values), k=rng.choice(_AT_ONCE)):
            value = rng.choice(self._values[name])
            if rng.random() < Odds.EVEN:
                [value] = self._mutators[name].propose((options.get(name, value),))
            elif words and type(value) in (list, tuple) and all(type(item) is str for item in value):
                value = rng.choices(words, k=2)  # Words to drop or keep mean nothing unless they occur.
            changed[name] = value
        return {name: changed[name] for name in self._values if name in changed}
