"""Makes inputs for a task that has tests."""

from collections.abc import Iterator, Sequence

from behavsel_cli.inputs.making.maker import Axis, Complexity, Maker
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.suites import Test


class SeededByTests(Maker):
    """The tests' own calls come first: two programs can pass a test with different answers."""

    def __init__(self, inner: Maker, calls: Sequence[Case]) -> None:
        self._inner, self.seeds = inner, inner.seeds
        self._offered = [generated_case(it.call) for it in calls]

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        first, self._offered = self._offered[: count // 2], self._offered[count // 2 :]
        return first + self._inner.make(
            count - len(first), [it for it in parents if type(it.call) is not Test]
        )

    def admit(self, item: Case) -> Case | None:
        return item if type(item.call) is Test else self._inner.admit(item)

    def axes(self, item: Case) -> list[Axis]:
        return [] if type(item.call) is Test else self._inner.axes(item)

    def allowed(self, cases: list[Case]) -> list[Case]:
        return self._inner.allowed(cases)

    def measure_by_given(self) -> None:
        self._inner.measure_by_given()

    def widen(self) -> None:
        self._inner.widen()

    def simpler(self, item: Case) -> Iterator[Case]:
        return iter(()) if type(item.call) is Test else self._inner.simpler(item)

    def complexity(self, item: Case) -> Complexity:
        return (0, 0, item.identity) if type(item.call) is Test else self._inner.complexity(item)
