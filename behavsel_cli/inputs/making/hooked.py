"""Makes inputs with the user's generator, and keeps them within the user's validator."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import islice

from behavsel_cli.inputs.making.maker import Axis, Complexity, Maker
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import Case, generated_case

Generate = Callable[[Sequence[tuple[int, float]]], list[Call]]  # A call for each seed and size.
Allowed = Callable[[list[Case]], list[Case]]

# Inputs may grow linearly or geometrically, so the sizes that give short ones are found by trial.
_TRIAL_SIZES = (1e-5, 1e-4, 1e-3, 0.01, 0.03, 0.1, 0.2, 0.3, 0.5, 0.7, 1.0)
_SHORT = 1500  # Characters. Every candidate runs every input, and most faults show on short ones.
_SMALL_INPUTS = 150  # Among which shrinking looks for a simpler one.
_ROUNDS = 4  # Of asking for more, where many are repeats or are rejected.
_REPEATS_THAT_EXHAUST = 100  # After so many draws with nothing new, the generator has no more.
_VALIDATED_AT_ONCE = 300
_ANY_STRANGENESS = 100


class GeneratorMaker(Maker):
    def __init__(self, given: Sequence[Case], seed: int, generate: Generate, sized: bool) -> None:
        super().__init__(given, seed)
        self._generate, self._sized = generate, sized
        self.seeds = list(given)
        self._exhausted = False

    def _at(self, sizes: Sequence[float]) -> list[Case]:
        draws = [(self._rng.randrange(1, 1 << 31), size) for size in sizes]
        return list(map(generated_case, self._generate(draws)))

    @cached_property
    def _ceiling(self) -> float:
        """The largest size at which inputs are short, or else hardly longer than at size 0."""
        if not self._sized:
            return 1.0
        limit = max(_SHORT, 2 * len(self._at([0.0])[0].identity))
        ceiling = 0.0
        for size in _TRIAL_SIZES:
            if any(len(it.call_text(None, limit)) >= limit for it in self._at([size, size])):
                break
            ceiling = size
        return ceiling

    def _short(self, count: int, ceiling: float) -> list[Case]:
        """Ascending, so that a slow program answers what it can before it uses up its time."""
        rng = self._rng
        # A size may also scale a number up to 10**9, which a brute force counts to: hence the tiny shares.
        shares = [10 ** rng.uniform(-9, 0) if at % 4 == 3 else rng.random() ** 2 for at in range(count)]
        return self._at([0.0, *sorted(ceiling * share for share in shares[1:])])

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        made: list[Case] = []
        for _ in range(0 if self._exhausted else _ROUNDS):
            new = {
                it.identity: it for it in self._short(count, self._ceiling) if it.identity not in self._made
            }
            taken = list(new.values())[: count - len(made)]
            self._made.update(it.identity for it in taken)
            made += taken
            self._exhausted = not new and count >= _REPEATS_THAT_EXHAUST
            if len(made) == count or not taken:
                break
        return made

    def largest(self, count: int) -> list[Case]:
        return list({it.identity: it for it in self._at([1.0] * count)}.values()) if self._sized else []

    @cached_property
    def small(self) -> list[Case]:
        made = self._short(_SMALL_INPUTS, self._ceiling / 2)
        return sorted({it.identity: it for it in made}.values(), key=self.complexity)

    def simpler(self, item: Case) -> Iterator[Case]:
        """Only the generator knows what is allowed, so these are its own and unrelated to `item`."""
        return iter(self.small)

    def complexity(self, item: Case) -> Complexity:
        text = item.identity
        return len(text.replace("\\n", " ").split()), len(text), text


class ValidatedMaker(Maker):
    """What the validator allows is not strange, however unlike the samples."""

    def __init__(self, maker: Maker, allowed: Allowed, editor: Callable[[], Maker]) -> None:
        """The `editor` cuts inputs down, which a generator can't."""
        super().__init__((), 0)
        self._maker, self._allowed, self._make_editor = maker, allowed, editor
        self.seeds = maker.seeds

    @cached_property
    def _editor(self) -> Maker:
        return self._make_editor()

    def allowed(self, cases: list[Case]) -> list[Case]:
        return [replace(case, strangeness=0) for case in self._allowed(cases)]

    def make(self, count: int, parents: Sequence[Case] = ()) -> list[Case]:
        made: list[Case] = []
        for attempt in range(_ROUNDS):
            if len(made) < count:
                made += self.allowed(self._maker.make(count << attempt, parents))
        return made[:count]

    def largest(self, count: int) -> list[Case]:
        return self.allowed(self._maker.largest(count))

    def axes(self, item: Case) -> list[Axis]:
        return self._editor.axes(item)

    def widen(self) -> None:
        self._maker.widen()

    def simpler(self, item: Case) -> Iterator[Case]:
        edited = self._editor.simpler(replace(item, strangeness=_ANY_STRANGENESS))
        yield from self.allowed(list(islice(edited, _VALIDATED_AT_ONCE)))
        if self._editor is not self._maker:
            yield from self.allowed(list(self._maker.simpler(item)))

    def complexity(self, item: Case) -> Complexity:
        return self._maker.complexity(item)
