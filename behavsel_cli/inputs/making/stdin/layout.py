"""The format of a standard input: which tokens come where, and which numbers count them."""

from __future__ import annotations

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

INTEGER = re.compile(r"0|-?[1-9][0-9]{0,30}")
BREAK = "\n"
_LARGEST_EXPONENT = 30  # No sample has that many parts, and a larger power would take long to work out.

# What a number may say of the length of a list. The first that fits is believed.
FORMS: dict[str, Callable[[int], int]] = {
    "n": lambda n: n,
    "n - 1": lambda n: n - 1,
    "2n": lambda n: 2 * n,
    "n + 1": lambda n: n + 1,
    "3n": lambda n: 3 * n,
    "2n - 1": lambda n: 2 * n - 1,
    "n * n": lambda n: n * n,
    "2 ** n": lambda n: 1 << n if 0 <= n <= _LARGEST_EXPONENT else -1,
    "pairs": lambda n: n * (n - 1) // 2,
}


@dataclass(eq=False)
class Slot:
    """The place of one token."""

    numeric: bool = True
    length: Count | None = None  # Of a word.


ROW = Slot()  # In a scope: how many rounds of the innermost repeat are done.


class Count(NamedTuple):
    slot: Slot | None
    form: str = "n"
    fixed: int = 0  # Where no slot gives it.
    step: int = 0  # Added with each row, as in a triangle.

    def within(self, scope: Record) -> int:
        base = FORMS[self.form](int(scope[self.slot])) if self.slot else self.fixed
        return base + self.step * int(scope.get(ROW, 0))


@dataclass(eq=False)
class Repeat:
    """Tokens of a line, lines, or whole cases."""

    count: Count | None  # None: up to the end of the line or, if it holds lines, of the input.
    body: list[Node]

    @property
    def slots(self) -> list[Slot]:
        return [node for node in self.body if isinstance(node, Slot)]


@dataclass(eq=False)
class Choice:
    """The rest of a line whose first token says what kind it is."""

    tag: Slot
    branches: dict[str, list[Node]]


Node = Slot | Repeat | Choice | str
Record = dict[Any, Any]  # A token for each slot, and a list of records for each repeat.


class MisfitError(Exception):
    """The tokens do not fit the layout."""


def split(text: str) -> list[list[str]]:
    return [line.split() for line in text.rstrip().split("\n")] if text.strip() else []


def nodes_in(body: Sequence[Node]) -> Iterator[Node]:
    for node in body:
        yield node
        if isinstance(node, Repeat):
            yield from nodes_in(node.body)
        elif isinstance(node, Choice):
            for branch in node.branches.values():
                yield from nodes_in(branch)


def chosen(body: Sequence[Node], record: Record) -> Iterator[Node]:
    """With each choice made, by a tag that need not be in `record` until the choice is reached."""
    for node in body:
        if isinstance(node, Choice):
            if record[node.tag] not in node.branches:
                raise MisfitError
            yield from node.branches[record[node.tag]]
        else:
            yield node


def scopes(record: Record, outer: Record | None = None) -> Iterator[tuple[Record, Record]]:
    """Each record, and all that it can see, in the order of reading."""
    scope = dict(outer or {})
    yield record, scope | record
    for node, value in record.items():
        if isinstance(node, Repeat):
            for inner in value:
                yield from scopes(inner, scope)
        else:
            scope[node] = value


class Layout(NamedTuple):
    body: list[Node]
    ending: str = ""  # A last line of zeros, which ends the cases.

    @property
    def counts(self) -> list[Count]:
        found = (
            getattr(node, "count" if isinstance(node, Repeat) else "length", None) for node in self.nodes
        )
        return [count for count in found if count]

    @property
    def nodes(self) -> list[Node]:
        return list(nodes_in(self.body))

    def read(self, text: str) -> Record | None:
        lines = split(text)
        if self.ending and (not lines or lines.pop() != self.ending.split()):
            return None
        tokens = [token for line in lines for token in (*line, BREAK)][::-1]
        try:
            record = _read(self.body, tokens, {})
        except MisfitError:
            return None
        return None if tokens else record

    def write(self, record: Record) -> str:
        text = re.sub(r" ?\n ?", "\n", " ".join(_tokens(self.body, record)))
        return f"{text}{self.ending}\n" if self.ending else text


def _read(body: Sequence[Node], tokens: list[str], outer: Record) -> Record:
    """Takes tokens from the end. Empty lines at the end of the input may be missing."""
    record: Record = {}
    scope = dict(outer)
    for node in chosen(body, record):
        if isinstance(node, Repeat):
            record[node] = _read_rounds(node, tokens, scope)
            continue
        token = tokens.pop() if tokens else BREAK
        if (token == BREAK) != (node == BREAK):
            raise MisfitError
        if isinstance(node, Slot):
            if node.numeric and not INTEGER.fullmatch(token):
                raise MisfitError
            if node.length and node.length.within(scope) != len(token):
                raise MisfitError
            record[node] = scope[node] = token
    return record


def _read_rounds(repeat: Repeat, tokens: list[str], scope: Record) -> list[Record]:
    rounds: list[Record] = []
    count = repeat.count.within(scope) if repeat.count else len(tokens)
    if not 0 <= count <= len(tokens) + 1:
        raise MisfitError
    holds_lines = BREAK in nodes_in(repeat.body)
    while len(rounds) < count and (repeat.count or (tokens and (holds_lines or tokens[-1] != BREAK))):
        rounds.append(_read(repeat.body, tokens, {**scope, ROW: len(rounds)}))
    return rounds


def _tokens(body: Sequence[Node], record: Record) -> Iterator[str]:
    for node in chosen(body, record):
        if isinstance(node, Repeat):
            for inner in record[node]:
                yield from _tokens(node.body, inner)
        else:
            yield node if isinstance(node, str) else record[node]
