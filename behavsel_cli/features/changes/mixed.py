"""Real tests pass one function objects of several classes, and a maker varies only those of one class."""

from collections.abc import Callable, Iterator, Sequence

from behavsel_cli.inputs.making.maker import Axis, Complexity, Maker
from behavsel_cli.inputs.making.objects import trees
from behavsel_cli.model.cases import Case

_MOST_MAKERS = 5  # Each gets an equal share of the inputs.


def maker_by_classes(given: Sequence[Case], usual: Callable[[Sequence[Case]], Maker]) -> Maker:
    groups: dict[str, list[Case]] = {}
    for case in given:
        groups.setdefault(_classes(case), []).append(case)
    if len(groups) < 2:
        return usual(given)
    largest = sorted(groups, key=lambda it: -len(groups[it]))[:_MOST_MAKERS]
    return MixedMaker({classes: usual(groups[classes]) for classes in largest})


def _classes(case: Case) -> str:
    objects = filter(trees.is_recipe, [*case.call.args, *case.call.kwargs.values()])
    return repr([(trees.class_of(it), *it.kwargs) if trees.class_of(it) else it.name for it in objects])


class MixedMaker(Maker):
    def __init__(self, makers: dict[str, Maker]) -> None:
        super().__init__([], 0)
        self._makers, self._first = makers, next(iter(makers.values()))
        self.seeds = [seed for maker in makers.values() for seed in maker.seeds]

    def _of(self, item: Case) -> Maker:
        return self._makers.get(_classes(item), self._first)

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        made: list[Case] = []
        for left, (classes, maker) in zip(range(len(self._makers), 0, -1), self._makers.items(), strict=True):
            made += maker.make((count - len(made)) // left, [it for it in parents if _classes(it) == classes])
        return made

    def axes(self, item: Case) -> list[Axis]:
        return self._of(item).axes(item)

    def widen(self) -> None:
        for maker in self._makers.values():
            maker.widen()

    def simpler(self, item: Case) -> Iterator[Case]:
        return self._of(item).simpler(item)

    def complexity(self, item: Case) -> Complexity:
        return self._of(item).complexity(item)
