"""Works out from samples of standard input which numbers count which lines, tokens and letters."""

import re
from collections.abc import Iterator, Sequence
from heapq import heappop, heappush
from itertools import count as counter
from typing import Literal, NamedTuple

Rows = list[list[str]]
Case = list[Rows]  # The rows of each block. A row of letters is a list of them.
Place = tuple[int, int]  # Of a number on a header line: its block, and its position there.
INTEGER = re.compile(r"-?(?:0|[1-9][0-9]{0,30})")
_LONGEST_HEADER, _MOST_BLOCKS = 5, 7
_MOST_LAYOUTS, _TOKENS_TO_READ = 1500, 2_000_000


class Count(NamedTuple):
    place: Place
    scale: int = 1
    offset: int = 0

    def within(self, case: Case) -> int:
        token = case[self.place[0]][0][self.place[1]]
        return int(token) * self.scale + self.offset if INTEGER.fullmatch(token) else -1


class Block(NamedTuple):
    """One line, or a counted run of like lines."""

    rows: Count | None
    kind: Literal["columns", "tokens", "letters", "ragged"]
    width: Count | int = 0

    @property
    def is_header(self) -> bool:
        return self.rows is None and self.kind == "columns"

    def shape(self, case: Case) -> tuple[int, int]:
        width = self.width if isinstance(self.width, int) else self.width.within(case)
        return self.rows.within(case) if self.rows else 1, width

    def read(self, lines: Rows, start: int, case: Case) -> Rows | None:
        height, width = self.shape(case)
        rows = lines[start : start + height]
        if self.kind == "letters":
            rows = [list(row[0]) for row in rows if len(row) == 1]
        fits = len(rows) == height and (self.kind == "ragged" or all(len(row) == width for row in rows))
        return rows if fits else None


class Layout(NamedTuple):
    blocks: tuple[Block, ...]
    repeated: bool = False  # The first line gives the number of cases that follow.
    ending: str = ""  # Or cases follow one another up to this line of zeros.

    @property
    def counts(self) -> list[Count]:
        return [it for block in self.blocks for it in (block.rows, block.width) if isinstance(it, Count)]

    def read(self, lines: Rows) -> list[Case] | None:
        total = _number_of_cases(lines) if self.repeated else 1
        cases: list[Case] = []
        at = int(self.repeated)
        end = len(lines) - bool(self.ending)
        while at < end if self.ending else len(cases) < total:
            cases.append([])
            for block in self.blocks:
                if (rows := block.read(lines, at, cases[-1])) is None:
                    return None
                cases[-1].append(rows)
                at += len(rows)
        return cases if cases and at == end and self.ending in ("", " ".join(lines[-1])) else None

    def write(self, cases: Sequence[Case]) -> str:
        lines = [str(len(cases))] * self.repeated + [
            ("" if block.kind == "letters" else " ").join(row)
            for case in cases
            for block, rows in zip(self.blocks, case, strict=True)
            for row in rows
        ]
        return "".join(f"{line}\n" for line in lines + [self.ending] * bool(self.ending))


def split(text: str) -> Rows:
    return [line.split() for line in text.rstrip().split("\n")]


def find_layout(samples: Sequence[Rows]) -> Layout | None:
    """The plainest layout that fits every sample. Layouts grow a block at a time, cheapest first."""
    lines = max(samples, key=len)
    waiting: list[tuple[float, int, Layout, Case]] = [(0, 0, Layout(()), [])]
    waiting += [(0, 1, Layout((), repeated=True), [])] if _number_of_cases(lines) else []
    waiting += [(0, 2, Layout((), ending=" ".join(lines[-1])), [])] if set(lines[-1]) == {"0"} else []
    order = counter(3)
    for _ in range(max(30, min(_MOST_LAYOUTS, _TOKENS_TO_READ // (sum(map(len, lines)) + 1)))):
        if not waiting:
            break
        *_rank, layout, case = heappop(waiting)
        if _explains(layout, samples):
            return layout
        for block, rows in _next_blocks(lines, layout, case):
            longer = layout._replace(blocks=(*layout.blocks, block))
            heappush(waiting, (_cost(longer), next(order), longer, [*case, rows]))
    return None


def _explains(layout: Layout, samples: Sequence[Rows]) -> bool:
    """Cases of one line are better read as counted rows, and a zero ends nothing if there is one case."""
    if not layout.blocks or (layout.repeated and len(layout.blocks) == 1 and layout.blocks[0].is_header):
        return False
    return all(map(layout.read, samples)) and (
        not layout.ending or any(len(layout.read(sample) or ()) > 1 for sample in samples)
    )


def line_by_line(lines: Rows) -> Layout:
    return Layout(tuple(Block(None, "columns", len(line)) for line in lines))


def _number_of_cases(lines: Rows) -> int:
    total = int(lines[0][0]) if len(lines[0]) == 1 and INTEGER.fullmatch(lines[0][0]) else 0
    return total if 0 < total < len(lines) else 0


def _next_blocks(lines: Rows, layout: Layout, case: Case) -> Iterator[tuple[Block, Rows]]:
    """Every way to read on from where `case` stops."""
    blocks, start = layout.blocks, layout.repeated + sum(map(len, case))
    if start == len(lines) or len(blocks) == _MOST_BLOCKS:
        return
    places = [
        (at, position)
        for at, block in enumerate(blocks)
        if block.is_header and len(case[at][0]) <= _LONGEST_HEADER
        for position in range(len(case[at][0]))
    ]
    counts = [Count(place, *form) for form in ((1, 0), (1, -1), (2, 0)) for place in places]
    counts = [count for count in counts if count.within(case) > 0]
    for height in (*counts, None):
        options = [Block(height, "tokens", count) for count in counts]
        options += [Block(height, "letters", count) for count in counts if count == Count(count.place)]
        options.append(Block(height, "columns", len(lines[start])))
        options += [Block(height, "ragged")] if height or not blocks else []
        yield from ((block, rows) for block in options if (rows := block.read(lines, start, case)))


def _cost(layout: Layout) -> float:
    """How much the layout leaves unexplained, or explains by what may be a coincidence."""
    cost = 0.25 * layout.repeated + 1.6 * bool(layout.ending)
    cost += sum(1.2 for count in layout.counts if count != Count(count.place))
    for block in layout.blocks:
        cost += 1 + (block.kind == "ragged") * (2.5 if block.rows else 12)
        if isinstance(block.width, int):
            cost += block.width * (0.3 if block.rows else 0.5)
        elif block.rows and block.rows.place == block.width.place:
            header = layout.blocks[block.rows.place[0]]
            cost += 0.7 if header.width == 1 else 1.1  # Three edges of three numbers are not a square.
        elif block.kind == "letters":
            cost += 0.1
    return cost - 0.01 * len({count.place for count in layout.counts})
