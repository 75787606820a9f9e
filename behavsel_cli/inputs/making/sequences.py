"""Makes and shrinks sequences of method calls. Values come from small pools, so that calls interact."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from itertools import islice, product
from typing import Any, NamedTuple

from behavsel_cli.inputs.making.arguments.annotations import draw_values
from behavsel_cli.inputs.making.arguments.shrinking import arguments_complexity, cuts, simpler_arguments
from behavsel_cli.inputs.making.maker import Complexity, Maker
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.method_calls import BINARY_OPERATORS, OPERATORS, MethodCall, MethodCalls
from behavsel_cli.model.outcomes import Row
from behavsel_cli.source.constants import Constants
from behavsel_cli.source.syntax import parse_expression

Run = Callable[[list[Case]], list[Row]]  # On a few of the programs most likely to be right.
Pool = Sequence[Any]

_CONSTRUCTOR = ""
# Of types that do equally well, the first wins. None holds a zero, which many constructors rule out.
_POOLS: dict[str, Pool] = {
    "int": (1, 2, 3, 4),
    "str": ("a", "b", "ab", "abc"),
    "list[int]": ([1], [2, 1], [1, 2, 3], [3, 1, 4, 1]),
    "float": (0.5, 1.0, 2.5, 10.0),
}
_EDGES: dict[type, Pool] = {int: (0, -1), str: ("",), list: ([],), float: (0.0, -1.0)}
_LENGTHS = (2, 4, 8, 12, 16, 24)  # Eviction and resizing need a dozen calls, and short ones read best.
_FIRST_LOOKS = 8  # Sequences that show whether any method returns a value.
_MOST_TYPINGS = 64  # Of one method's parameters.
_EDGE_ODDS, _OPTIONAL_ODDS, _EXTENDING_ODDS = 0.2, 0.7, 0.5


class _Parameter(NamedTuple):
    name: str
    type: str
    keyword_only: bool
    optional: bool


class SequenceMaker(Maker):
    def __init__(
        self, given: Sequence[Case], constants: Constants, seed: int, run: Run, run_all: Run
    ) -> None:
        super().__init__(given, seed)
        self._run, self._constants = run, constants
        self._methods = _usual_methods(run([Case(MethodCalls(None))]))
        self._pools: dict[str, list[Pool]] = {}
        self._constructions = [case.call.construction for case in given if not case.generated]
        for name in self._methods:
            self._pools[name] = [] if name in BINARY_OPERATORS else self._working_types(name)
        self._names = [name for name in self._methods if name != _CONSTRUCTOR]
        if self._methods:
            self.seeds = [generated_case(MethodCalls(self._construction()))]
        if self._names:
            attributes = self._shared_attributes(run_all)
            self._methods |= dict.fromkeys(attributes)
            self._names += attributes

    def _shared_attributes(self, run_all: Run) -> list[str]:
        """Public ones that every program has. Containers tend to be internals, and count as a last resort."""
        asking = Case(MethodCalls(self._construction(), (MethodCall("__dict__", None),)))
        replies = (outcome.value for [outcome] in run_all([asking]))
        found = [it[0] for it in replies if type(it) is list and it and type(it[0]) is dict]
        shared = sorted(name for name in found[0] if all(name in it for it in found)) if found else []
        plain = [name for name in shared if all(it[name] for it in found)]
        rows = self._run([self._propose(self.seeds[0]) for _ in range(_FIRST_LOOKS)])
        says_nothing = all(
            it is None
            for row in rows
            for outcome in row
            if type(outcome.value) is list
            for it in outcome.value
        )
        return shared if says_nothing else plain

    def _working_types(self, name: str) -> list[Pool]:
        """Pools for the parameters: as annotated, or else of the types with which most trial calls work."""
        choices = [self._pools_for(parameter.type) for parameter in self._methods[name] or ()]
        typings = [list(it) for it in islice(product(*choices), _MOST_TYPINGS)]
        if len(typings) == 1:
            return typings[0]
        trials = []
        for pools in typings:
            self._pools[name] = pools
            steps = () if name == _CONSTRUCTOR else tuple(self._step(name) for _ in range(4))
            trials.append(Case(MethodCalls(self._construction(), steps, trial=True)))
        worked = [
            sum(1 + it.value.count(True) for it in column if type(it.value) is list)
            for column in zip(*self._run(trials), strict=True)
        ]
        return typings[worked.index(max(worked))]

    def _pools_for(self, annotation: str) -> list[Pool]:
        if annotation in _POOLS:
            return [_POOLS[annotation]]
        try:
            drawn = draw_values(parse_expression(annotation), self._rng) if annotation else []
        except SyntaxError:
            drawn = []
        return [drawn[:4]] if drawn else list(_POOLS.values())

    def _arguments(self, name: str, edge_odds: float = 0) -> Arguments:
        args, kwargs = [], {}
        for parameter, pool in zip(self._methods[name] or (), self._pools[name], strict=True):
            value = self._rng.choice(pool)
            if self._rng.random() < edge_odds:
                near = [
                    it for it in (*self._constants.numbers, *self._constants.words) if type(it) is type(value)
                ]
                value = self._rng.choice([*_EDGES.get(type(value), (value,)), *near])
            if not parameter.optional and not parameter.keyword_only:
                args.append(value)
            elif not parameter.optional or self._rng.random() < _OPTIONAL_ODDS:
                kwargs[parameter.name] = value
        return Arguments(tuple(args), kwargs)

    def _construction(self) -> Arguments:
        return self._rng.choice(self._constructions) if self._constructions else self._arguments(_CONSTRUCTOR)

    def _step(self, name: str, edge_odds: float = 0) -> MethodCall:
        if name in BINARY_OPERATORS:
            return MethodCall(name, self._construction())
        return MethodCall(name, None if self._methods[name] is None else self._arguments(name, edge_odds))

    def _propose(self, parent: Case) -> Case:
        rng = self._rng
        extending = parent.call.steps and rng.random() < _EXTENDING_ODDS
        start = parent.call if extending else MethodCalls(self._construction())
        edge_odds = _EDGE_ODDS if rng.random() < _EDGE_ODDS else 0
        # Each sequence favours some methods, or one such as `clear` would keep every object nearly empty.
        weights = [rng.random() ** 2 for _ in self._names]
        names = rng.choices(self._names, weights, k=rng.choice(_LENGTHS)) if self._names else []
        steps = (*start.steps[: max(_LENGTHS)], *(self._step(name, edge_odds) for name in names))
        return generated_case(replace(start, steps=steps))

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        """Steps on which most programs slip, as on taking from an empty stack, are left out."""
        made = super().make(count, parents)
        rows = self._run([Case(replace(case.call, trial=True)) for case in made])
        pruned = {}
        for case, column in zip(made, zip(*rows, strict=True), strict=False):
            reports = [
                it.value for it in column if type(it.value) is list and len(it.value) == len(case.call.steps)
            ]
            kept = [
                step
                for at, step in enumerate(case.call.steps)
                if 2 * sum(it[at] is True for it in reports) >= len(reports)
            ]
            option = generated_case(replace(case.call, steps=tuple(kept)))
            if reports and (kept or not self._names):
                pruned[option.identity] = option
        return list(pruned.values())

    def simpler(self, item: Case) -> Iterator[Case]:
        call: MethodCalls = item.call
        steps = call.steps
        options = [replace(call, steps=steps[:start] + steps[stop:]) for start, stop in cuts(len(steps))]
        # A smaller capacity often needs one call less too.
        shorter = [steps, *(steps[:at] + steps[at + 1 :] for at in range(len(steps)))]
        constructions = [] if self._constructions else list(_simpler(call.construction))
        options += [MethodCalls(*it) for it in product(constructions, shorter)]
        options += [
            replace(call, steps=(*steps[:at], step._replace(arguments=it), *steps[at + 1 :]))
            for at, step in enumerate(steps)
            for it in _simpler(step.arguments)
        ]
        return map(generated_case, options)

    def complexity(self, item: Case) -> Complexity:
        every = [item.call.construction, *(step.arguments for step in item.call.steps)]
        sizes = [arguments_complexity(Case(it)) for it in every if it]
        return len(every), sum(parts + size for parts, size, _ in sizes), item.identity


def _simpler(arguments: Arguments | None) -> Iterator[Arguments]:
    """Never to a zero or to nothing, which would trade a plain fault for a doubtful one."""
    if arguments:
        for args in simpler_arguments(arguments.args):
            if all(new or not old for new, old in zip(args, arguments.args, strict=True)):
                yield replace(arguments, args=args)
        for name in arguments.kwargs:
            yield replace(arguments, kwargs={key: it for key, it in arguments.kwargs.items() if key != name})


def _usual_methods(rows: list[Row]) -> dict[str, list[_Parameter] | None]:
    """The public ones that most of the programs have, each with its commonest parameters."""
    described = []
    for [outcome] in rows:
        try:
            described.append(
                {
                    name: None if found is None else tuple(_Parameter(*map(_checked, it)) for it in found)
                    for name, found in outcome.value.items()
                    if name in OPERATORS or name in BINARY_OPERATORS or not name.startswith("_")
                }
            )
        except (AttributeError, TypeError):
            continue  # It does not load, or garbled its report.
    methods = {}
    for name in sorted({name for it in described for name in it}):
        forms = Counter(it[name] for it in described if name in it)
        if 2 * forms.total() > len(described):
            [(usual, _)] = forms.most_common(1)
            methods[name] = None if usual is None else list(usual)
    return methods if _CONSTRUCTOR in methods else {}


def _checked(part: Any) -> Any:
    if type(part) not in (str, bool):
        raise TypeError
    return part
