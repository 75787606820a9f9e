"""Learns a layout from the programs that pass the samples, and believes it if they read new inputs too."""

from collections.abc import Callable, Hashable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import accumulate, pairwise
from random import Random
from typing import NamedTuple

from behavsel_cli.inputs.making.stdin.drawing import Drawing
from behavsel_cli.inputs.making.stdin.folding import Folding, Line, Run, Stretch
from behavsel_cli.inputs.making.stdin.habits import Habits
from behavsel_cli.inputs.making.stdin.layout import Count, Layout, Record, Repeat, Slot, scopes, split

# Every run of a program costs a process.
_MOST_READERS, _MOST_TRACED, _TRIAL_INPUTS, _MOST_TRIALS = 4, 4, 4, 14
_TRIAL_DRAWS = 20
_TRIAL_SIZES = range(4, 7)  # Far beyond the samples, a program may fail on the size and not on the layout.
_MOST_GUESSES = 3
# What counts against a layout: a list whose length nothing explains, a trial input that a program could not
# read, a count that is not simply a number, and each slot, since a loop is likelier than many like lines.
_UNEXPLAINED, _MISREAD, _ODD_COUNT, _SLOT = 5.0, 2.0, 0.5, 0.1
_LONGEST_HEAD, _LONGEST_CASE = 3, 4  # In lines, where no program shows the layout.
_MANY_LINES = 5000  # Each guess at so long a sample takes a tenth of a second or more.

Sites = tuple[tuple[Hashable, ...], ...]  # For each line of each sample.


class Reading(NamedTuple):
    """What a program did with one input."""

    sites: list[int]  # For each line up to the last that it asked for; -1 if it took nothing from it.
    converted: frozenset[str]


def reading_of(report: object) -> Reading | None:
    """A program can forge its report, or end without one."""
    match report:
        case [list(sites), list(tokens)] if {*map(type, sites)} <= {int} and {*map(type, tokens)} <= {str}:
            return Reading(sites, frozenset(tokens))
    return None


Reader = Callable[[list[str]], list[Reading | None]]  # None where the program failed.


@dataclass
class Theory:
    layout: Layout
    samples: list[Record]
    ties: list[tuple[Slot, Slot]]
    options: dict[Hashable, Sequence[object]]
    cost: float
    misread: int = 0  # Of the trial inputs.

    @cached_property
    def habits(self) -> Habits:
        return Habits(self.layout, self.samples, self.ties)

    @property
    def doubt(self) -> float:
        return self.cost + _MISREAD * self.misread

    @property
    def holds(self) -> bool:
        """Whether inputs of other sizes than the samples' can be made from it."""
        return 2 * self.misread <= _TRIAL_INPUTS


def learn(samples: Sequence[str], readers: Sequence[Reader]) -> Theory:
    return _Learner(samples).best(readers[:_MOST_READERS])


class _Learner:
    def __init__(self, samples: Sequence[str]) -> None:
        self._samples = samples
        # The longest shows every loop, and the shortest which of them may make no round.
        by_length = sorted(dict.fromkeys(samples), key=len)
        self._traced = list(dict.fromkeys([*by_length[-_MOST_TRACED + 1 :], by_length[0]]))
        self._lines = list(map(split, self._traced))
        self._converted: frozenset[str] = frozenset()
        self._reader: Reader | None = None
        self._slack: set[int] = set()  # How many lines past the end the reader asks for in the samples.
        self._trials: dict[tuple[str, ...], int] = {}
        last = {" ".join(lines[-1]) if lines else "" for lines in self._lines}
        self._endings = ["", *last] if len(last) == 1 and set(min(last).split()) == {"0"} else [""]

    def best(self, readers: Sequence[Reader]) -> Theory:
        theories: dict[Sites, Theory | None] = {}
        for reader in readers:
            if (sites := self._watch(reader)) and sites not in theories:
                theory = theories[sites] = self._settled(sites)
                if theory and theory.doubt < _UNEXPLAINED and not theory.misread:
                    return theory
        guesses = [(it, sites) for sites in _guessed_sites(self._lines) if (it := self._theory(sites, {}))]
        for _, sites in sorted(guesses, key=lambda guess: guess[0].cost)[:_MOST_GUESSES]:
            theories[sites] = theories.get(sites) or self._settled(sites)
        return min(filter(None, theories.values()), key=lambda theory: theory.doubt)

    def _watch(self, reader: Reader) -> Sites | None:
        readings = [it for it in reader(self._traced) if it]
        if len(readings) < len(self._traced):
            return None
        self._reader = reader
        self._converted = self._converted.union(*(it.converted for it in readings))
        self._slack = {len(it.sites) - len(lines) for it, lines in zip(readings, self._lines, strict=True)}
        numbers: dict[Hashable, int] = {}
        sites = []
        for reading, lines in zip(readings, self._lines, strict=True):
            padded = (reading.sites + [-1] * len(lines))[: len(lines)]
            # A line that it skips is known by the last that it took.
            taken: Iterator[int] = accumulate(padded, lambda last, site: last if site < 0 else site)
            names = zip(taken, (site < 0 for site in padded), strict=True)
            sites.append(tuple(numbers.setdefault(name, len(numbers)) for name in names))
        is_all_at_once = len(numbers) == 1 and any(len(lines) > 1 for lines in self._lines)
        return None if is_all_at_once else tuple(sites)

    def _settled(self, sites: Sites) -> Theory | None:
        """Where several numbers could be a count, the program shows which: it misreads the others' inputs."""
        if (first := self._theory(sites, {})) is None:
            return None
        best, picks, ties = self._tried(first), dict[Hashable, int](), []
        if best.misread and first.options:
            # Two lines that are both misread hide each other, so first try every width as fixed.
            fixed = {key: len(some) - 1 for key, some in first.options.items() if isinstance(some[0], Run)}
            if (other := self._theory(sites, fixed)) and self._tried(other).misread < best.misread:
                best, picks = other, fixed
        for key, options in first.options.items():
            for at, option in enumerate(options):
                current = picks.get(key, 0)
                may_tie = _plain_slot(option) and _plain_slot(options[current])
                if at == current or not (best.misread or at < current or may_tie):
                    continue
                other = self._theory(sites, picks | {key: at})
                if other and (self._tried(other).misread, at) < (best.misread, current):
                    best, picks = other, picks | {key: at}
                elif other and may_tie and other.misread == best.misread:
                    ties.append((key, at))
        if ties and (tied := self._theory(sites, picks, ties)):
            return replace(tied, misread=best.misread)
        return best

    def _theory(
        self, sites: Sites, picks: dict[Hashable, int], ties: Sequence[tuple[Hashable, int]] = ()
    ) -> Theory | None:
        found = []
        for ending in self._endings:
            folding = Folding(self._converted, picks)
            stretches = [
                Stretch(list(map(Line, names, lines[:-1] if ending else lines))[::-1], {})
                for names, lines in zip(sites, self._lines, strict=True)
            ]
            layout = Layout(folding.fold(stretches), ending)
            read = {text: record for text in self._samples if (record := layout.read(text)) is not None}
            filled = {node for it in read.values() for record, _ in scopes(it) for node in record}
            slots = (node for node in layout.nodes if isinstance(node, Slot | Repeat))
            if read.keys() >= set(self._traced) and filled.issuperset(slots):
                unread = _UNEXPLAINED if read.keys() < set(self._samples) else 0
                found.append((_cost(layout) + unread, layout, folding.options, list(read.values())))
        if not found:
            return None
        cost, layout, options, records = min(found, key=lambda it: it[0])
        pairs = [
            (one, other)
            for key, at in ties
            if at < len(some := options.get(key, ()))
            and (one := _plain_slot(some[at]))
            and (other := _plain_slot(some[min(picks.get(key, 0), len(some) - 1)]))
        ]
        return Theory(layout, records, pairs, options, cost)

    def _tried(self, theory: Theory) -> Theory:
        if self._reader is None:
            return theory
        texts = _trial_inputs(theory.habits)
        if texts not in self._trials and len(self._trials) < _MOST_TRIALS:
            least, most = min(0, *self._slack), max(0, *self._slack)
            self._trials[texts] = sum(
                reading is None
                or not (least < 0 or len(reading.sites) >= len(split(text)))
                or len(reading.sites) > text.count("\n") + most
                for text, reading in zip(texts, self._reader(list(texts)), strict=True)
            )
        theory.misread = self._trials.get(texts, _TRIAL_INPUTS)
        return theory


def _trial_inputs(habits: Habits) -> tuple[str, ...]:
    """Small, and with as few equal numbers on the first line as can be, since those hide what counts what."""
    rng = Random(0)
    texts = []
    seen = [numbers.highest for slot, numbers in habits.numbers.items() if slot in habits.counting]
    largest = min(max(_TRIAL_SIZES.start, min(seen, default=0) + 1), _TRIAL_SIZES.stop)
    for _ in range(_TRIAL_DRAWS):
        drawing = Drawing(habits, rng)
        drawing.largest, drawing.reach, drawing.sizes_from_floor = largest, largest, True
        if (record := drawing.draw()) is not None:
            texts.append(habits.layout.write(record))
    by_head = {tuple(text.split("\n", 1)[0].split()): text for text in texts}
    heads = sorted(by_head, key=lambda head: -len(set(head)))
    return tuple(dict.fromkeys([*map(by_head.get, heads), *texts]))[:_TRIAL_INPUTS]  # type: ignore[return-value]


def _plain_slot(option: object) -> Slot | None:
    count = option.length if isinstance(option, Run) else option
    return count.slot if isinstance(count, Count) and count.form == "n" else None


def _cost(layout: Layout) -> float:
    nodes, last = layout.nodes, layout.body[-1:]
    unexplained = sum(isinstance(node, Repeat) and node.count is None for node in nodes)
    if layout.ending:
        unexplained += -1 if last and isinstance(last[0], Repeat) and last[0].count is None else 1
    odd = sum(count.form != "n" or not count.slot for count in layout.counts)
    return _UNEXPLAINED * unexplained + _ODD_COUNT * odd + _SLOT * sum(isinstance(it, Slot) for it in nodes)


def _guessed_sites(samples: Sequence[list[list[str]]]) -> Iterator[Sites]:
    """For programs that convert all their input in one go: a few lines and then a loop, or lines by width."""
    is_long = sum(map(len, samples)) > _MANY_LINES
    for head in range(_LONGEST_HEAD + 1):
        for period in (1,) if is_long else range(1, _LONGEST_CASE + 1):
            yield tuple(
                tuple(at if at < head else head + (at - head) % period for at in range(len(lines)))
                for lines in samples
            )
    widths = [[-1, *map(len, lines[1:])][: len(lines)] for lines in samples]
    yield tuple(map(tuple, widths))
    yield tuple(tuple(accumulate(int(a != b) for a, b in pairwise([0, *some]))) for some in widths)
