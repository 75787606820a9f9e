"""Changes a whole program's standard input, keeping its counts true to what they count."""

import re
from collections.abc import Iterator, Sequence
from random import Random
from typing import NamedTuple

Lines = list[list[str]]
_INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})")
_DECIMAL = re.compile(r"-?[0-9]{1,15}\.[0-9]{1,15}")
_LONGEST_HEADER = 4


class Count(NamedTuple):
    """A token that gives the number of the `lines` themselves, or of the tokens or letters on each."""

    line: int
    position: int
    of: str
    lines: range


def _split(text: str) -> Lines:
    return [line.split() for line in text.rstrip("\n").split("\n")]


def _joined(lines: Lines) -> str:
    return "".join(" ".join(line) + "\n" for line in lines)


def _counts(lines: Lines) -> list[Count]:
    """Whatever might be a count is taken for one: that can only make a change more careful."""
    found: list[Count] = []
    for at, line in enumerate(lines[:-1]):
        is_header = len(line) <= _LONGEST_HEADER and not any(at in count.lines for count in found)
        for position, token in enumerate(line if is_header else ()):
            if _INTEGER.fullmatch(token) and int(token) > 0:
                found += [Count(at, position, *counted) for counted in _counted(lines, at, int(token))][:1]
    return found


def _counted(lines: Lines, header: int, number: int) -> Iterator[tuple[str, range]]:
    def run_of(start: int, size: object, measure: str) -> range:
        stop = start
        while stop < len(lines) and _size(lines[stop], measure) == size:
            stop += 1
        return range(start, stop)

    rows = run_of(header + 1, len(lines[header + 1]), "tokens")
    columns = run_of(header + 1, number, "tokens")
    if len(rows) == number and (number > 1 or not columns):
        yield ("square" if columns == rows and len(lines[header]) == 1 else "lines"), rows
    if columns:
        yield "tokens", columns
    if letters := run_of(header + 1, number, "letters"):
        yield "letters", letters
    if rows.stop < len(lines):
        if later := run_of(rows.stop, number, "tokens"):
            yield "tokens", later
        if len(last := run_of(rows.stop, len(lines[rows.stop]), "tokens")) == number:
            yield "lines", last
        if header == 0 and len(lines[0]) == 1:
            yield "cases", range(0)


def _size(line: list[str], measure: str) -> int | None:
    return len(line) if measure == "tokens" else len(line[0]) if len(line) == 1 else None


class TokenMutator:
    def __init__(self, rng: Random, seeds: Sequence[str]) -> None:
        self._rng = rng
        tokens = [token for seed in seeds for token in seed.split()[:10_000]]
        self._lowest = min([1, *(int(token) for token in tokens if _INTEGER.fullmatch(token))])
        self._letters = "".join(token for token in tokens if not _is_number(token))[:1000] or "ab"

    def propose(self, text: str) -> str:
        rng, lines = self._rng, _split(text)
        counts = _counts(lines)
        resizable = [count for count in counts if count.of != "cases"]
        if resizable and rng.random() < 0.5:
            count = rng.choice(resizable)
            size = int(lines[count.line][count.position])
            lines = _resized(
                lines, count, rng.choice((1, 2, size + 1, max(1, size - 1), rng.randint(1, 9))), rng
            )
            counts = _counts(lines)
        fixed = {(count.line, count.position) for count in counts}
        measured = {line for count in counts if count.of == "letters" for line in count.lines}
        share = rng.choice((0.1, 0.3, 1.0))
        top = max((abs(int(it)) for line in lines for it in line if _INTEGER.fullmatch(it)), default=1)
        bounded = bool(counts) and top <= max(int(lines[count.line][count.position]) for count in counts)
        reach = top if bounded else rng.choice((3, 10, top, 2 * top + 2))
        for at, line in enumerate(lines):
            for position, token in enumerate(line):
                if (at, position) not in fixed and rng.random() < share:
                    line[position] = self._token(token, line, reach, same_length=at in measured)
        return _joined(lines)

    def _token(self, token: str, line: list[str], reach: int, same_length: bool) -> str:
        rng = self._rng
        if not same_length and _INTEGER.fullmatch(token):
            low = -reach if self._lowest < 0 else self._lowest
            near = min(max(low, int(token) + rng.choice((-1, 1))), max(reach, int(token)))
            twin = rng.choice([other for other in line if _INTEGER.fullmatch(other)])
            return str(rng.choice((near, twin, *(rng.randint(low, max(low, reach)) for _ in range(2)))))
        if not same_length and _DECIMAL.fullmatch(token):
            return f"{float(token) * rng.uniform(0, 2):.{len(token.partition('.')[2])}f}"
        size = len(token) if same_length else rng.randint(1, min(len(token), 20) + 2)
        return "".join(
            rng.choices(token if _is_number(token) or rng.random() < 0.5 else self._letters, k=size)
        )

    def simpler(self, text: str) -> Iterator[str]:
        """Inputs with a count or a number made smaller."""
        lines = _split(text)
        counts = _counts(lines)
        for count in counts:
            size = int(lines[count.line][count.position])
            for smaller in {1, size // 2, size - 1} - {0, size} if count.of != "cases" else ():
                yield from (_joined(_resized(lines, count, smaller, Random(start))) for start in range(4))
        fixed = {(count.line, count.position) for count in counts}
        measured = {line for count in counts if count.of == "letters" for line in count.lines}
        for at, line in enumerate(lines[:50]):
            for position, token in enumerate(line[:50]):
                if (at, position) not in fixed and at not in measured and _INTEGER.fullmatch(token):
                    for number in (max(0, self._lowest), 1, int(token) // 2, int(token) - 1):
                        if self._lowest <= number and abs(number) < abs(int(token)):
                            yield _joined(
                                [
                                    *lines[:at],
                                    [*line[:position], str(number), *line[position + 1 :]],
                                    *lines[at + 1 :],
                                ]
                            )


def _is_number(token: str) -> bool:
    return token.lstrip("-").replace(".", "", 1).isdigit()


def _resized(lines: Lines, count: Count, size: int, rng: Random) -> Lines:
    def sized(items: Sequence[object]) -> list:  # type: ignore[type-arg]
        kept = sorted(rng.sample(range(len(items)), min(size, len(items))))
        return [items[at] for at in kept] + rng.choices(items, k=size - len(kept))

    block = [lines[at] for at in count.lines]
    if count.of in ("lines", "square"):
        block = sized(block)
    if count.of in ("tokens", "square"):
        block = [sized(line) for line in block]
    if count.of == "letters":
        block = [["".join(sized(line[0]))] for line in block]
    changed = [list(line) for line in (*lines[: count.lines.start], *block, *lines[count.lines.stop :])]
    changed[count.line][count.position] = str(size)
    return changed
