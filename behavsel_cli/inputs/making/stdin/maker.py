"""Makes and shrinks standard input in the manner of the samples."""

from collections.abc import Hashable, Iterator, Sequence
from functools import cached_property
from itertools import chain, islice
from random import Random
from types import CodeType

from behavsel_cli.inputs.making.maker import Complexity, Maker, usable_seeds
from behavsel_cli.inputs.making.stdin.drawing import Constants, Drawing
from behavsel_cli.inputs.making.stdin.editing import cuts, lowered, without_some
from behavsel_cli.inputs.making.stdin.habits import Habits
from behavsel_cli.inputs.making.stdin.layout import Record
from behavsel_cli.inputs.making.stdin.learning import Reader, Theory, learn
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.programs import Program

_STRANGE_SHARE, _WIDER_STRANGE_SHARE = 0.08, 0.5
_NEAR_SHARE = 0.15  # Of inputs that are a sample with a few tokens changed, which keeps what we can't see.
_LONGEST_PARENT = 2000
_TRIES = 20
_CHARACTERS_TO_EDIT = 300_000  # In one round of shrinking.
_ROUND_NUMBERS = [10**power for power in range(1, 19)] + [2**power for power in (31, 32, 53)]
_SMALL_SIZES = (2, 3, 4, 5) * 10


class StdinMaker(Maker):
    def __init__(
        self, given: Sequence[Case], seed: int, readers: Sequence[Reader], programs: Sequence[Program]
    ) -> None:
        super().__init__(given, seed)
        self.seeds = usable_seeds(given)
        self._readers, self._constants = readers, _constants_in(programs)
        self._strange_share = _STRANGE_SHARE
        self._plain = self._strange = 0

    @cached_property
    def _theory(self) -> Theory:
        return learn([item.call.typed for item in self.seeds], self._readers)

    @property
    def _habits(self) -> Habits:
        return self._theory.habits

    def widen(self) -> None:
        self._strange_share = _WIDER_STRANGE_SHARE

    def _case(self, record: Record) -> Case:
        return generated_case(Stdin(self._habits.layout.write(record)), len(self._habits.broken(record)))

    def _propose(self, parent: Case) -> Case:
        """Strange inputs are a share of those made, so they can't crowd out a task's few plain ones."""
        rng, habits = self._rng, self._habits
        is_strange = self._strange + 1 <= self._strange_share * (self._plain + self._strange + 1)
        is_near = rng.random() < _NEAR_SHARE and len(parent.call.typed) < _LONGEST_PARENT
        model = habits.layout.read(parent.call.typed) if is_near or not self._theory.holds else None
        for _ in range(_TRIES):
            ignored: set[Hashable] = (
                {rng.choice(habits.breakable)} if is_strange and habits.breakable else set()
            )
            edited = model and without_some(model, habits, rng)
            if (record := Drawing(habits, rng, ignored, self._constants).draw(edited)) is not None:
                return self._case(record)
        return parent

    def admit(self, item: Case) -> Case:
        if item.strangeness:
            self._strange += 1
        else:
            self._plain += 1
        return item

    def simpler(self, item: Case) -> Iterator[Case]:
        """Never stranger than `item`, so that shrinking does not trade a plain fault for a doubtful one."""
        if not self.seeds or (record := self._habits.layout.read(item.call.typed)) is None:
            return
        habits, rng = self._habits, Random(item.call.typed)
        ignored = habits.broken(record)
        if item.strangeness > len(ignored):
            ignored.update(habits.breakable)  # A validator has the last word.
        most = _CHARACTERS_TO_EDIT // (len(item.call.typed) + 1) + 2
        smaller = islice(cuts(record, habits), most) if self._theory.holds else ()
        edits = chain(smaller, islice(lowered(record, habits, ignored), most))
        options = chain((Drawing(habits, rng, ignored).draw(it) for it in edits), self._small(rng))
        yield from (self._case(option) for option in options if option is not None)

    def _small(self, rng: Random) -> Iterator[Record | None]:
        """Trees and permutations survive few cuts, so small new ones are tried too."""
        for size in _SMALL_SIZES if self._theory.holds else ():
            drawing = Drawing(self._habits, rng)
            drawing.largest, drawing.reach, drawing.sizes_from_floor = size, size, True
            yield drawing.draw()

    def complexity(self, item: Case) -> Complexity:
        typed = item.call.typed
        return len(typed.split()), len(typed), typed


def _constants_in(programs: Sequence[Program]) -> Constants:
    """A whole program has no demo, so those outside its functions count too."""
    waiting: list[object] = [program.code for program in programs]
    numbers, words = set(_ROUND_NUMBERS), set()
    while waiting:
        value = waiting.pop()
        if isinstance(value, CodeType):
            waiting += value.co_consts
        elif isinstance(value, tuple | frozenset):
            waiting += value
        elif type(value) is int:
            numbers.add(value)
        elif type(value) is str and value.isprintable():
            words.update(value.split())
    return Constants(sorted(numbers), sorted(words))
