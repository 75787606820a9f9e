"""Calls and constants that the programs' own text offers. Answers written beside a call are never read."""

import ast
import re
import warnings
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from types import CodeType
from typing import Any

from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, generated_case
from behavsel_cli.model.programs import Program

_MOST_PROGRAMS, _MOST_CALLS, _MOST_CONSTANTS = 100, 60, 40
_LONGEST_LITERAL, _LONGEST_WORD, _LARGEST_NUMBER = 600, 16, 10**12
_LINE_PREFIX = re.compile(r"^[ \t]*(?:#+|>>>|\.\.\.)?[ \t]*", re.MULTILINE)
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}\n]""")
_NOT_LITERAL = (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError)


@dataclass(frozen=True)
class Constants:
    numbers: list[int | float]
    words: list[str]


def spread(programs: Sequence[Program], most: int = _MOST_PROGRAMS) -> list[Program]:
    distinct = list(dict.fromkeys(programs))
    return distinct[:: len(distinct) // (most + 1) + 1]


def constants_in(programs: Sequence[Program]) -> Constants:
    """The commonest first. Only those inside functions: the rest belong to demos."""
    counts: Counter[Any] = Counter()
    for program in spread(programs):
        for code in program.code.co_consts if program.code else ():
            if type(code) is CodeType:
                counts.update(dict.fromkeys(_constants(code.co_consts), 1))
    common = [value for value, _ in counts.most_common()]
    numbers = [value for value in common if not isinstance(value, str)]
    return Constants(
        numbers[:_MOST_CONSTANTS], [it for it in common if isinstance(it, str)][:_MOST_CONSTANTS]
    )


def _constants(values: Any) -> Iterator[Any]:
    for value in values:
        kind = type(value)
        if kind is CodeType:
            yield from _constants(value.co_consts)
        elif kind is tuple or kind is frozenset:
            yield from _constants(value if kind is tuple else sorted(value, key=repr))
        elif kind is str:
            yield from [value] * (0 < len(value) <= _LONGEST_WORD and value.isprintable())
        elif kind in (int, float) and abs(value) <= _LARGEST_NUMBER:
            yield value


def calls_in(programs: Sequence[Program], entry: str) -> list[Case]:
    """Calls of the entry with literal arguments, in code, comments or docstrings. The commonest first."""
    opening = re.compile(rf"(?<!def )\b{re.escape(entry.rpartition('.')[2])}\(")
    counts: Counter[str] = Counter()
    found: dict[str, Case] = {}
    known: dict[str, Case | None] = {}
    for program in spread(programs):
        text = _LINE_PREFIX.sub("", program.source) if opening.search(program.source) else ""
        for match in opening.finditer(text):
            call = "f" + _expression_at(text, match.end() - 1)
            item = known.get(call)
            if item is None:
                item, used_names = _read_call(call, text[: match.start()])
                known[call] = None if used_names else item
            if item:
                found.setdefault(item.identity, item)
                counts[item.identity] += 1
    return [found[identity] for identity, _ in counts.most_common(_MOST_CALLS)]


def _expression_at(text: str, start: int) -> str:
    """Up to where the brackets close, or else to the end of the line."""
    depth, window = 0, text[start : start + _LONGEST_LITERAL]
    for token in _STRING_OR_BRACKET.finditer(window):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth <= 0 and token[0] in ")]}\n":
            return window[: token.end()]
    return window


def _read_call(call: str, before: str) -> tuple[Case | None, bool]:
    used_names = False

    def value(node: ast.expr, depth: int = 0) -> Any:
        nonlocal used_names
        match node:
            case ast.Name(name) if depth < 3:
                used_names = True
                *_, last = re.finditer(rf"^{name} *= *", before, re.MULTILINE)
                return value(_parse(_expression_at(before, last.end())), depth + 1)
            case ast.Call(ast.Name("len"), [argument]):
                return len(value(argument, depth + 1))
        return ast.literal_eval(node)

    try:
        node = _parse(call)
        if not isinstance(node, ast.Call) or node.keywords:
            return None, False
        return generated_case(Arguments(tuple(map(value, node.args)))), used_names
    except _NOT_LITERAL:
        return None, used_names


def _parse(text: str) -> ast.expr:
    with warnings.catch_warnings(action="ignore"):
        return ast.parse(text.strip(), mode="eval").body
