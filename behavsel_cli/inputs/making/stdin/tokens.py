"""What the samples show of the tokens in one place."""

import re
from collections import Counter
from collections.abc import Sequence
from random import Random
from string import ascii_lowercase, ascii_uppercase

_ALWAYS_PLAIN = 9  # Samples are small, but few tasks rule out a digit.
_SEEN_PER_VALUE = 2  # A range that is seen this densely is all there is: bits, or the codes of queries.
_SEEN_PER_INDEX = 5  # A small graph's nodes are seen densely too, so it takes more to believe that of them.
_MOST_KEYWORDS = 5
_MOST_REMEMBERED = 500
_DIGITS = re.compile(r"[0-9]{1,15}")
_AS_SEEN, _NEARLY_AS_SEEN = 0.12, 0.12  # Shares of words. A task's special words are in its samples.


def are_codes(seen: list[int], per_value: int = _SEEN_PER_VALUE) -> bool:
    span = max(seen) - min(seen) + 1
    return span <= _MOST_KEYWORDS and max(seen) <= _ALWAYS_PLAIN and len(seen) >= per_value * span


class Numbers:
    def __init__(self, seen: list[int], is_size: bool, in_list: bool, is_index: bool) -> None:
        self.seen, self.lowest, self.highest = seen[:_MOST_REMEMBERED], min(seen), max(seen)
        if is_index:
            self.closed = are_codes(seen, _SEEN_PER_INDEX)
        else:
            self.closed = 0 <= self.lowest <= self.highest <= 1 or (are_codes(seen) and not is_size)
        # A task that allows a size of 1, or an item of 0, usually shows one. A line may be a whole case.
        self.floor = min(self.lowest, 1 if is_index or (in_list and not is_size) else 2)
        self.ceiling: int | None = None if is_index else max(self.highest, _ALWAYS_PLAIN)
        if self.closed:
            self.floor, self.ceiling = self.lowest, self.highest

    def admits(self, value: int) -> bool:
        return self.floor <= value and (self.ceiling is None or value <= self.ceiling)


class Words:
    def __init__(self, seen: list[str], counted: bool, is_tag: bool, placed: str) -> None:
        """`placed` are letters that a whole grid has a fixed number of, so they are put in afterwards."""
        self._seen = seen[:_MOST_REMEMBERED]
        distinct = set(seen)
        repeats = len(distinct) <= _MOST_KEYWORDS and len(seen) >= _SEEN_PER_VALUE * len(distinct)
        self.closed = is_tag or (repeats and not counted and all(map(str.isalpha, distinct)))
        self.shortest, self.longest = min(map(len, seen)), max(map(len, seen))
        self._fixed = self.shortest == self.longest and len(seen) > 1
        self._placed = placed
        self._markers = markers_in(seen) if len(distinct) > 1 else ""
        letters = [it for it in "".join(self._seen)[:_MOST_REMEMBERED] if it not in placed + self._markers]
        self._letters = letters or list(seen[0])
        skeletons = {_DIGITS.sub("0", word) for word in distinct}
        self._is_pattern = not counted and len(skeletons) <= 2 and all("0" in it for it in skeletons)
        self._is_pattern &= skeletons != {"0"}
        self._is_balanced = all(map(_is_balanced, distinct))

    def admits(self, word: str) -> bool:
        if self.closed:
            return word in self._seen
        if self._is_pattern:
            return _DIGITS.sub("0", word) in {_DIGITS.sub("0", it) for it in self._seen}
        return (
            (len(word) == self.shortest if self._fixed else len(word) >= min(self.shortest, 2))
            and all(word.count(it) == self._markers.count(it) for it in self._markers)
            and (not self._is_balanced or _is_balanced(word))
        )

    def resembles(self, word: str) -> bool:
        """Whether a word from a program could be one: many letters vouch for the rest of their case."""
        letters = set(self._letters)
        for case in (ascii_lowercase, ascii_uppercase):
            if len(letters.intersection(case)) > _MOST_KEYWORDS:
                letters.update(case)
        return len(word) <= self.longest and letters.issuperset(word) and self.admits(word)

    def alphabet(self, rng: Random) -> Sequence[str]:
        """For one input. A small one makes repeats and matches likely."""
        distinct = sorted(set(self._letters))
        return rng.choice(
            (self._letters, distinct, rng.sample(distinct, min(len(distinct), rng.choice((2, 3)))))
        )

    def draw(self, rng: Random, alphabet: Sequence[str], length: int | None, longest: int) -> str:
        model = rng.choice(self._seen)
        if self.closed:
            return model
        if self._is_pattern:
            return self._like(model, rng)
        chance = rng.random()
        if length in (None, len(model)) and not self._placed and chance < _AS_SEEN + _NEARLY_AS_SEEN:
            at = rng.randrange(len(model))
            word = model if chance < _AS_SEEN else model[:at] + rng.choice(alphabet) + model[at + 1 :]
            if self.admits(word):
                return word
        if length is None:
            shortest = max(min(self.shortest, rng.choice((2, longest))), len(self._markers))
            length = self.shortest if self._fixed else rng.randint(shortest, max(shortest, longest))
        if self._is_balanced:
            word = ""
            for _ in range(max(1, length // 2)):
                at = rng.randint(0, len(word))
                word = f"{word[:at]}(){word[at:]}"
            return word
        [word] = with_markers(["".join(rng.choices(alphabet, k=length))], self._markers, rng)
        return word

    def _like(self, model: str, rng: Random) -> str:
        """A decimal, a time, a date or a code: each run of digits stays within those seen in its place."""
        alike = [it for it in self._seen if _DIGITS.sub("0", it) == _DIGITS.sub("0", model)]
        columns = iter(zip(*map(_DIGITS.findall, alike), strict=True))

        def redrawn(_: re.Match[str]) -> str:
            runs = next(columns)
            numbers = list(map(int, runs))
            width = min(map(len, runs))
            return str(rng.randint(min(1, *numbers), max(_ALWAYS_PLAIN, *numbers))).zfill(width)

        return _DIGITS.sub(redrawn, model)


def markers_in(texts: Sequence[str]) -> str:
    """Characters that every text has equally often, such as a maze's start and goal."""
    tallies = list(map(Counter, texts))
    steady = [it for it in tallies[0].elements() if all(tally[it] == tallies[0][it] for tally in tallies)]
    if len(texts) == 1:
        return "".join(it for it in steady if it.isalpha() and tallies[0][it] == 1)
    if all(tally == tallies[0] for tally in tallies):
        return "".join(steady)
    return "".join(it for it in steady if not (it.islower() or it.isdigit()))


def with_markers(rows: list[str], markers: str, rng: Random) -> list[str]:
    cells = [(at, column) for at, row in enumerate(rows) for column in range(len(row))]
    rows = list(rows)
    for marker, (at, column) in zip(markers, rng.sample(cells, min(len(cells), len(markers))), strict=False):
        rows[at] = rows[at][:column] + marker + rows[at][column + 1 :]
    return rows


def _is_balanced(word: str) -> bool:
    depth = 0
    for letter in word:
        depth += 1 if letter == "(" else -1
        if letter not in "()" or depth < 0:
            return False
    return depth == 0
