"""Folds samples into a layout, given the site in a program that read each line.

Lines that one site read are of one kind, and a site that reads again is in a loop.
"""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from itertools import takewhile
from typing import NamedTuple, TypeVar

from behavsel_cli.inputs.making.stdin.layout import (
    BREAK,
    FORMS,
    INTEGER,
    ROW,
    Choice,
    Count,
    Node,
    Record,
    Repeat,
    Slot,
)

Option = TypeVar("Option")
_MOST_COLUMNS = 8  # A longer line is a list, even if its length never varies.
_MOST_BEFORE_LIST, _MOST_AFTER_LIST = 3, 1  # Tokens that share a list's line.
_SHORT_ROW = 3  # Some number is often one more than so few tokens, or half as many, by chance.
_MOST_KINDS_OF_QUERY, _FEW_KINDS = 8, 3
_MOST_OPTIONS = 3  # For one count. Each may cost a trial.
_NEAREST_NUMBERS = 16  # Of those in scope, which may be counts.
_SHORTEST_CODE = 4  # Digits that are never converted and always this many are a word.
_DEEPEST = 4  # Cases, groups, rows and a row's tokens. A recursive reader would nest without end.


class Line(NamedTuple):
    site: Hashable
    tokens: list[str]


@dataclass
class Stretch:
    """What is left of a sample or of one round of a loop, last line first, and the numbers before it."""

    lines: list[Line]
    scope: Record


class Run(NamedTuple):
    """A counted list within a line. The count's slot is one of `before`, or an earlier one."""

    length: Count | None
    before: Sequence[Slot] = ()
    after: int = 0

    @property
    def starts_with_its_length(self) -> bool:
        return bool(self.before and self.length and self.length.slot is self.before[0])


class Folding:
    """Where the samples allow several readings, it takes the one that `picks` names, or else the first."""

    def __init__(self, converted: frozenset[str], picks: Mapping[Hashable, int]) -> None:
        self._converted, self._picks = converted, picks
        self.options: dict[Hashable, Sequence[object]] = {}

    def _pick(self, key: Hashable, options: Sequence[Option]) -> Option:
        if len(options) > 1:
            self.options[key] = options
        return options[min(self._picks.get(key, 0), len(options) - 1)]

    def fold(self, stretches: list[Stretch], depth: int = 0) -> list[Node]:
        body: list[Node] = []
        while heads := [it.lines[-1].site for it in stretches if it.lines]:
            site = next((it for it in dict.fromkeys(heads) if _comes_first(it, stretches)), heads[0])
            inside = _sites_in_loop(site, stretches)
            spans = [list(takewhile(lambda line: line.site in inside, it.lines[::-1])) for it in stretches]  # noqa: B023
            rounds = [_rounds(span, site) for span in spans]
            lengths, seen = list(map(len, rounds)), [it.scope for it in stretches]
            if depth < _DEEPEST and (max(lengths) > 1 or (0 in lengths and _counts(lengths, seen))):
                for stretch, span in zip(stretches, spans, strict=True):
                    del stretch.lines[len(stretch.lines) - len(span) :]
                fixed = [Count(None, fixed=lengths[0])] if len(set(lengths)) == 1 else []
                count = self._pick((site, "rounds"), [*_counts(lengths, seen), *fixed] or [None])
                # A number of cases says nothing of what is in them.
                are_cases = not depth and len(inside) > 1 and body[1:] == [BREAK]
                inner = [
                    Stretch(lines[::-1], {ROW: row} if are_cases else {**scope, ROW: row})
                    for scope, some in zip(seen, rounds, strict=True)
                    for row, lines in enumerate(some)
                ]
                body.append(Repeat(count, self.fold(inner, depth + 1)))
            else:
                rows = [it.lines.pop().tokens if it.lines else [] for it in stretches]
                body += [*self._line(site, rows, seen), BREAK]
        return body

    def _line(self, site: Hashable, rows: list[list[str]], seen: list[Record]) -> list[Node]:
        widths = set(map(len, rows))
        if len(widths) > 1 or _kinds_differ(rows):
            runs, kinds = _runs(rows, seen) if len(widths) > 1 else [], _kinds(rows)
            # `1 x` and `2 l r` look like lists after their lengths, but read as kinds they stay valid.
            if kinds and (not runs or (len(kinds) <= _FEW_KINDS and runs[0].starts_with_its_length)):
                return self._choice(kinds, rows)
            if len(widths) > 1:
                return self._list(self._pick((site, "width"), runs or [Run(None)]), rows, seen)
        [width] = widths
        plain = Run(Count(None, fixed=width)) if width > _MOST_COLUMNS else None
        likely = [run for run in _runs(rows, seen) if not run.after and width > 2 * len(run.before) + 1]
        if width <= _SHORT_ROW:
            likely = [run for run in likely if run.length and run.length.form == "n"]
        if run := self._pick((site, "width"), [*likely, plain]):
            return self._list(run, rows, seen)
        return [self._column((site, at), [row[at] for row in rows], seen, width == 1) for at in range(width)]

    def _list(self, run: Run, rows: list[list[str]], seen: list[Record]) -> list[Node]:
        start = len(run.before)
        for at, slot in enumerate(run.before):
            _fill(slot, [row[at] for row in rows], seen)
        items = [token for row in rows for token in row[start : len(row) - run.after]]
        last = [_fill(Slot(), [row[-1] for row in rows], seen)] if run.after else []
        return [*run.before, Repeat(run.length, [Slot(_are_numbers(items))]), *last]

    def _choice(self, kinds: list[str], rows: list[list[str]]) -> list[Node]:
        tag, branches = Slot(numeric=False), {}
        for kind in kinds:
            columns = zip(*(row[1:] for row in rows if row[0] == kind), strict=True)
            branches[kind] = list[Node](Slot(_are_numbers(column)) for column in columns)
        return [tag, Choice(tag, branches)]

    def _column(self, key: Hashable, tokens: list[str], seen: list[Record], alone: bool) -> Slot:
        lengths = list(map(len, tokens))
        counts = _counts(lengths, seen) if max(lengths) > 1 else []
        if _are_numbers(tokens):
            is_code = len(lengths) > 1 and len(set(lengths)) == 1 and lengths[0] >= _SHORTEST_CODE
            if self._converted.issuperset(tokens) or not (alone and (counts or is_code)):
                return _fill(Slot(), tokens, seen)
        if len(set(lengths)) == 1:
            counts = [count for count in counts if count.form == "n" and not count.step]
        return Slot(numeric=False, length=self._pick((key, "length"), counts or [None]))


def _are_numbers(tokens: Sequence[str]) -> bool:
    return all(map(INTEGER.fullmatch, tokens))


def _fill(slot: Slot, tokens: list[str], seen: list[Record]) -> Slot:
    slot.numeric = _are_numbers(tokens)
    if slot.numeric:
        for scope, token in zip(seen, tokens, strict=True):
            scope[slot] = token
    return slot


def _comes_first(site: Hashable, stretches: list[Stretch]) -> bool:
    """A loop that makes no round in one sample leaves another site at the head of that."""
    return all(it.lines[-1].site == site for it in stretches if any(line.site == site for line in it.lines))


def _sites_in_loop(site: Hashable, stretches: list[Stretch]) -> set[Hashable]:
    inside = {site}
    for stretch in stretches:
        sites = [line.site for line in stretch.lines]
        if site in sites:
            inside.update(sites[sites.index(site) :])
    return inside


def _rounds(span: list[Line], site: Hashable) -> list[list[Line]]:
    rounds: list[list[Line]] = []
    for line in span:
        if line.site == site or not rounds:
            rounds.append([])
        rounds[-1].append(line)
    return rounds


def _counts(lengths: list[int], seen: list[Record]) -> list[Count]:
    """The plainest ways to work out each length from the numbers in its scope."""
    slots = [slot for slot in seen[0] if slot is not ROW][: -_NEAREST_NUMBERS - 1 : -1]
    above_one = [slot for slot in slots if any(int(scope[slot]) > 1 for scope in seen)]
    options = [Count(slot, form) for form in FORMS for slot in (slots if form == "n" else above_one)]
    if ROW in seen[0] and len(set(lengths)) > 1:
        options += [Count(slot, form, step=-1) for form in ("n", "n - 1") for slot in slots]
        options.append(Count(None, fixed=1, step=1))
    pairs = list(zip(lengths, seen, strict=True))
    return [it for it in options if all(it.within(scope) == n for n, scope in pairs)][:_MOST_OPTIONS]


def _runs(rows: list[list[str]], seen: list[Record]) -> list[Run]:
    shortest = min(map(len, rows))
    for around in range(min(shortest, _MOST_BEFORE_LIST + _MOST_AFTER_LIST) + 1):
        for after in range(min(around, _MOST_AFTER_LIST) + 1):
            before, within = [Slot() for _ in range(around - after)], [dict(scope) for scope in seen]
            for at, slot in enumerate(before):
                _fill(slot, [row[at] for row in rows], within)
            counts = _counts([len(row) - around for row in rows], within)
            # A line of n + 1 tokens is better read as one token and a list.
            counts = [it for it in counts if it.form == "n" or (not around and it.form != "n + 1")]
            items = (it for row in rows for it in row[len(before) : len(row) - after])
            if counts and len({bool(INTEGER.fullmatch(it)) for it in items}) <= 1:
                return [Run(count, before, after) for count in counts]
    return []


def _kinds(rows: list[list[str]]) -> list[str]:
    """The first tokens, if they are few and each settles its line's width."""
    shapes = sorted({(row[0], len(row)) for row in rows if row})
    kinds = list(dict(shapes))
    return kinds if all(rows) and len(kinds) == len(shapes) <= _MOST_KINDS_OF_QUERY else []


def _kinds_differ(rows: list[list[str]]) -> bool:
    """Whether a column holds numbers in some kinds of line, and words in others."""
    shapes = {(*row[:1], *(bool(INTEGER.fullmatch(it)) for it in row[1:])) for row in rows}
    return len({shape[1:] for shape in shapes}) > 1 and len({shape[0] for shape in shapes}) == len(shapes)
