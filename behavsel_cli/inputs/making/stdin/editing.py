"""Rough edits of a standard input. A `Drawing` mends what they break."""

from collections.abc import Hashable, Iterator, Set
from random import Random
from typing import Any

from behavsel_cli.inputs.making.stdin.habits import Habits
from behavsel_cli.inputs.making.stdin.layout import Count, Record, Repeat, Slot

Path = tuple[Any, ...]  # Repeats and positions in them, then a slot or a repeat.
_MOST_POSITIONS = 30  # In one list or word, at which to cut.
_MOST_CHANGED = 3


def _paths(record: Record, start: Path = ()) -> Iterator[tuple[Path, Any]]:
    """Outer parts first, since cutting those gains most."""
    yield from (((*start, node), value) for node, value in record.items())
    for node, value in record.items():
        if isinstance(node, Repeat):
            for at, inner in enumerate(value):
                yield from _paths(inner, (*start, node, at))


def _at(value: Any, path: Path) -> Any:
    return _at(value[path[0]], path[1:]) if path else value


def _replaced(value: Any, path: Path, new: Any) -> Any:
    if not path:
        return new
    copy = value.copy()
    copy[path[0]] = _replaced(value[path[0]], path[1:], new)
    return copy


def without_some(record: Record, habits: Habits, rng: Random) -> Record:
    """With a few tokens left to be drawn again, and the same sizes."""
    paths = [
        path for path, _ in _paths(record) if isinstance(path[-1], Slot) and path[-1] not in habits.sizes
    ]
    for path in rng.sample(paths, min(len(paths), rng.randint(1, _MOST_CHANGED))):
        record = _replaced(record, path, None)
    return record


def _spans(size: int) -> Iterator[tuple[int, int]]:
    for length in sorted({size // 2, 1} - {0}, reverse=True):
        yield from ((start, min(size, start + length)) for start in range(0, size, length)[:_MOST_POSITIONS])


def cuts(record: Record, habits: Habits) -> Iterator[Record]:
    """A count made smaller together with all that it counts, or a part cut from what nothing counts."""
    for path, value in _paths(record):
        node = path[-1]
        if node in habits.sizes:
            equal = [it for bounds in habits.bounds.values() for it in bounds if it.sign == "=="]
            tied = {node, *(it.slot for it in equal if it.other is node)}
            for start, stop in _spans(int(value)):
                yield _replaced(record, path[:-1], _cut(_at(record, path[:-1]), tied, start, stop))
        elif _count_of(node) is None and not (isinstance(node, Slot) and node.numeric):
            for start, stop in _spans(len(value)):
                if shorter := value[:start] + value[stop:]:
                    yield _replaced(record, path, shorter)


def _count_of(node: Slot | Repeat) -> Count | None:
    return node.count if isinstance(node, Repeat) else node.length


def _cut(record: Record, tied: Set[Slot], start: int, stop: int) -> Record:
    cut = {}
    for node, value in record.items():
        if node in tied:
            value = str(int(value) - (stop - start))
        elif (count := _count_of(node)) and count.slot in tied:
            value = value[:start] + value[stop:]
        cut[node] = [_cut(it, tied, start, stop) for it in value] if isinstance(node, Repeat) else value
    return cut


def lowered(record: Record, habits: Habits, ignored: Set[Hashable]) -> Iterator[Record]:
    """One number nearer to zero, or all that are equal to it."""
    spots = [it for it in _paths(record) if it[0][-1] in habits.numbers and it[0][-1] not in habits.sizes]
    for path, token in spots:
        value, numbers = int(token), habits.numbers[path[-1]]
        for option in sorted({0, 1, 2, value // 2, value - 1 if value > 0 else value + 1}, key=abs):
            if abs(option) < abs(value) and (numbers.admits(option) or path[-1] in ignored):
                yield _replaced(record, path, str(option))
                copies = [other for other, same in spots if same == token]
                if len(copies) > 1 and copies[0] == path:
                    together = record
                    for other in copies:
                        together = _replaced(together, other, str(option))
                    yield together
