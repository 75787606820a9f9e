"""Makes calls of a function, within what the seeds say of its arguments."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import cached_property, partial
from itertools import takewhile
from typing import Any

from behavsel_cli.inputs.making.arguments.first_seeds import first_seeds, likely_values
from behavsel_cli.inputs.making.arguments.mutation import Mutator
from behavsel_cli.inputs.making.arguments.odds import Odds
from behavsel_cli.inputs.making.arguments.options import OptionMutator
from behavsel_cli.inputs.making.arguments.places import Place, places, replaced
from behavsel_cli.inputs.making.arguments.scope import Scope
from behavsel_cli.inputs.making.arguments.shrinking import arguments_complexity, simpler_arguments
from behavsel_cli.inputs.making.arguments.surprises import Surpriser, with_constants_swapped_in
from behavsel_cli.inputs.making.arguments.traits import SeedTraits
from behavsel_cli.inputs.making.maker import FAR, FOREIGN, Axis, Complexity, Maker, spread, usable_seeds
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.outcomes import Row
from behavsel_cli.model.programs import Program
from behavsel_cli.source.constants import Constants, common_constants, constants_in, edited_constants
from behavsel_cli.source.parameters import Parameter, calls_itself, parameters_of, usual_parameters
from behavsel_cli.source.written_calls import written_calls

Run = Callable[[list[Case]], list[Row]]
Flat = tuple[Any, ...]  # The seeds' keyword arguments as further positions. `...` is one that is left out.

_MOST_READ, _MOST_PARSED = 100, 25  # Programs. A sample says as much, and parsing is the dearer.
_LARGEST_ON_AXIS, _LONGEST_ON_AXIS = 10**12, 300  # Limits on length, as on a post or a name, lie below that.
_MOST_SWAPPED, _NEARBY_LINES = 60, 20
_LARGEST_OPTION = 1000  # Beyond this an option is far, as it has no seed to be measured by.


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
        self._programs, self._witnesses, self._entry = spread(programs, _MOST_READ), witnesses, entry
        self._wide: tuple[Surpriser, OptionMutator] | None = None
        usable = [item for item in usable_seeds(given) if not item.raises]
        trusted = [item for item in usable if not item.doubtful]
        written = map(generated_case, written_calls(self._programs, entry))
        found = [item for item in written if item.identity not in self._made]
        if not usable:  # A comment's mere mention, as in "see median()", must not become the only seed.
            required = sum(it.default is None for it in self._parameters or ())
            found = [item for item in found if len(item.call.args) + len(item.call.kwargs) >= required]
        others = [item for item in usable if item.doubtful] + found
        if not trusted and not others and self._parameters is not None:
            found = trusted = first_seeds(self._parameters, self._rng, run)
        if not trusted and not others:
            return
        if trusted:
            counts = {len(item.call.args) for item in trusted}
        else:
            counts = {Counter(len(item.call.args) for item in others).most_common(1)[0][0]}
        others = [item for item in others if len(item.call.args) in counts]
        self._keywords = list(dict.fromkeys(name for item in trusted + others for name in item.call.kwargs))
        self._width = max(counts)
        self._learn(trusted, others)
        self._offered = [item for item in found if len(item.call.args) in counts]

    @cached_property
    def _parameters(self) -> list[Parameter] | None:
        """A reference that only imports the entry does not show them, but the candidates may."""
        shown = usual_parameters(spread(self._witnesses, _MOST_PARSED), self._entry)
        return usual_parameters(spread(self._programs, _MOST_PARSED), self._entry) if shown is None else shown

    def _learn(self, trusted: list[Case], others: list[Case]) -> None:
        shown = sum(not item.generated for item in trusted or others)
        for _ in range(2):  # The second time without the seeds that the first found to be out of place.
            self._traits = SeedTraits(list(map(self._flat, trusted)), list(map(self._flat, others)))
            self._scope = Scope(self._traits, shown, self._witnesses)
            others = [item for item in others if self.admit(item)] or ([] if trusted else others)
        # The user's own make up at least a third.
        self.seeds = trusted * (len(others) // (2 * len(trusted) or 1) + 1) + others
        self._mutator = Mutator(
            self._rng, self._traits, common_constants(self._programs), self._scope.with_floats
        )

    def measure_by_given(self) -> None:
        if self.seeds:
            self._scope.by_given = True

    def widen(self) -> None:
        if not self.seeds:
            return
        parameters = self._parameters or []
        by_name = {it.name: it for it in parameters}
        seeded = [it for it in parameters if it.position is not None and it.position < self._width]
        columns = [*seeded, *[None] * (self._width - len(seeded)), *map(by_name.get, self._keywords)]
        samples = [likely_values(it, self._rng) if it else [] for it in columns]
        self._scope.widen(
            [_declared(it, each) if it else [] for it, each in zip(columns, samples, strict=True)]
        )
        options = [it for it in parameters if it not in columns and self._is_option(it)]
        constants = constants_in(self._programs, self._entry)
        self._mutator = Mutator(self._rng, self._traits, constants, self._scope.with_floats)
        self._wide = Surpriser(self._rng, constants, samples), OptionMutator(self._rng, options, constants)
        required = sum(it.default is None for it in seeded)
        self._offered += [
            generated_case(Arguments(it.call.args[:required], it.call.kwargs))
            for it in self.seeds[:1]
            if seeded
        ]
        self._offer_edited_constants()

    def _offer_edited_constants(self) -> None:
        """An entry of a table shows only in a text that holds its key, where a seed holds a neighbour's."""
        edited = edited_constants(self._programs)
        words = set(edited_constants(self._programs, _NEARBY_LINES).words)
        for new in (Constants([], edited.words), Constants(edited.numbers, [])):
            swapped = [
                (flat, seed)
                for seed in self.seeds
                for flat in with_constants_swapped_in(self._flat(seed), new, words)
            ]
            chosen = self._rng.sample(swapped, min(len(swapped), _MOST_SWAPPED))
            self._offered += [self._input(flat, self._options(seed)) for flat, seed in chosen]

    def _is_option(self, parameter: Parameter) -> bool:
        """A recursive function's optional parameter may be its own memo or index, which others may lack."""
        if parameter.default is None or not parameter.by_name or parameter.name.startswith("_"):
            return False
        return not calls_itself(parameter.function) or all(
            parameter.name in [it.name for it in parameters_of(program, self._entry) or ()]
            for program in self._programs
        )

    def _fits(self, item: Case) -> bool:
        return bool(self.seeds) and len(item.call.args) <= self._width

    def _flat(self, item: Case) -> Flat:
        if not self._keywords:
            return tuple(item.call.args)
        padding = [...] * (self._width - len(item.call.args))
        return (*item.call.args, *padding, *(item.call.kwargs.get(name, ...) for name in self._keywords))

    def _options(self, item: Case) -> dict[str, Any]:
        """The keyword arguments that no seed gives."""
        return {name: value for name, value in item.call.kwargs.items() if name not in self._keywords}

    def _input(self, flat: Flat, options: dict[str, Any]) -> Case:
        if not self._keywords:
            return generated_case(Arguments(flat, options))
        named = zip(self._keywords, flat[self._width :], strict=True)
        args = tuple(takewhile(lambda value: value is not ..., flat[: self._width]))
        return generated_case(Arguments(args, {name: it for name, it in named if it is not ...} | options))

    def _propose(self, parent: Case) -> Case:
        flat, options = self._flat(parent), self._options(parent)
        if not self._wide:
            return self._input(self._mutator.propose(flat), options)
        surpriser, option_mutator = self._wide
        changed = option_mutator.changed(options, flat)
        if changed is options or self._rng.random() < Odds.EVEN:
            flat = (
                surpriser.changed(flat) if self._rng.random() < Odds.SURPRISE else self._mutator.propose(flat)
            )
        return self._input(flat, changed)

    def admit(self, item: Case) -> Case | None:
        strangeness = self._scope.strangeness(self._flat(item))
        if strangeness >= FOREIGN and not self._wide:
            return None
        for value in self._options(item).values():
            strangeness += FAR if type(value) in (int, float) and abs(value) > _LARGEST_OPTION else 1
        return generated_case(item.call, strangeness)

    def axes(self, item: Case) -> list[Axis]:
        if not self._fits(item):
            return []
        parts = (self._flat(item), self._options(item))
        axes = []
        for place, part in places(parts):
            move = partial(self._moved, parts, place, part)
            if type(part) in (int, float) and abs(part) <= _LARGEST_ON_AXIS:
                axes.append(Axis(part, -_LARGEST_ON_AXIS, _LARGEST_ON_AXIS, move))
            elif type(part) in (str, list) and part and len(place) == 2:
                axes.append(Axis(len(part), 0, _LONGEST_ON_AXIS, move))
        return axes

    def _moved(self, parts: Any, place: Place, old: Any, value: Any) -> Case | None:
        new = (old * (value // len(old) + 1))[:value] if type(old) in (str, list) else value
        admitted = self.admit(self._input(*replaced(parts, place, new)))
        return admitted if admitted and admitted.strangeness < FOREIGN else None

    def simpler(self, item: Case) -> Iterator[Case]:
        """Never stranger than `item`, so that shrinking does not trade a plain fault for a doubtful one."""
        if not self._fits(item):
            return
        flat, options = self._flat(item), self._options(item)
        for option in self._simpler(flat, options):
            admitted = self.admit(option)
            if admitted and admitted.strangeness <= item.strangeness:
                yield admitted

    def _simpler(self, flat: Flat, options: dict[str, Any]) -> Iterator[Case]:
        for dropped in options:
            yield self._input(flat, {name: value for name, value in options.items() if name != dropped})
        for values in simpler_arguments((*flat, *options.values())):
            yield self._input(values[: len(flat)], dict(zip(options, values[len(flat) :], strict=True)))

    def complexity(self, item: Case) -> Complexity:
        return arguments_complexity(item)


def _declared(parameter: Parameter, samples: list[Any]) -> list[Any]:
    """Values of the types that the source names for it, in its annotation or in `x is None`."""
    return [*(samples if parameter.annotation else ()), *parameter.compared_with()]
