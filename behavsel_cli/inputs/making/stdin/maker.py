"""Makes standard input in the manner of the samples."""

from collections.abc import Iterator, Sequence

from behavsel_cli.inputs.making.maker import Complexity, Maker, usable_seeds
from behavsel_cli.inputs.making.stdin.tokens import TokenMutator
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, generated_case


class StdinMaker(Maker):
    def __init__(self, given: Sequence[Case], seed: int) -> None:
        super().__init__(given, seed)
        self.seeds = usable_seeds(given)
        self._mutator = TokenMutator(self._rng, [item.call.typed for item in self.seeds])

    def _propose(self, parent: Case) -> Case:
        return generated_case(Stdin(self._mutator.propose(parent.call.typed)))

    def simpler(self, item: Case) -> Iterator[Case]:
        return (generated_case(Stdin(text)) for text in self._mutator.simpler(item.call.typed))

    def complexity(self, item: Case) -> Complexity:
        typed = item.call.typed
        return len(typed.split()), len(typed), typed
