"""Calls that programs' own text shows. Answers written beside a call are never read."""

import ast
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any

from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.programs import Program
from behavsel_cli.source.syntax import parse_expression

_MOST_CALLS = 60  # They are tried before anything is made up, and must leave room for that.
_LONGEST_LITERAL = 600  # Longer ones make slow, unreadable inputs.
_MOST_LOOKUPS = 3  # Of a name that stands for another, which could go round in a circle.
_LINE_PREFIX = re.compile(r"^[ \t]*(?:#+|>>>|\.\.\.)?[ \t]*", re.MULTILINE)
_STRING_OR_BRACKET = re.compile(r""""(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|[()\[\]{}\n]""")
_NOT_LITERAL = (SyntaxError, ValueError, TypeError, OverflowError, RecursionError, MemoryError)


def written_calls(programs: Sequence[Program], entry: str) -> list[Arguments]:
    """Calls of the entry with literal arguments, in code, comments or docstrings. The commonest first."""
    opening = re.compile(rf"(?<!def )\b{re.escape(entry.rpartition('.')[2])}\(")
    counts: Counter[str] = Counter()
    found: dict[str, Arguments] = {}
    known: dict[str, Arguments | None] = {}
    for program in programs:
        whole = f"{program.source}\n{program.demo}"
        text = _LINE_PREFIX.sub("", whole) if opening.search(whole) else ""
        for match in opening.finditer(text):
            call = "f" + _expression_at(text, match.end() - 1)
            item = known.get(call)
            if item is None:
                item, used_names = _read_call(call, text[: match.start()])
                known[call] = None if used_names else item
            if item:
                identity = item.text(None)
                found.setdefault(identity, item)
                counts[identity] += 1
    return [found[identity] for identity, _ in counts.most_common(_MOST_CALLS)]


def _expression_at(text: str, start: int) -> str:
    """Up to where the brackets close, or else to the end of the line."""
    depth, window = 0, text[start : start + _LONGEST_LITERAL]
    for token in _STRING_OR_BRACKET.finditer(window):
        depth += (token[0] in "([{") - (token[0] in ")]}")
        if depth <= 0 and token[0] in ")]}\n":
            return window[: token.end()]
    return window


def _read_call(call: str, before: str) -> tuple[Arguments | None, bool]:
    used_names = False

    def value(node: ast.expr, depth: int = 0) -> Any:
        nonlocal used_names
        match node:
            case ast.Name(name) if depth < _MOST_LOOKUPS:
                used_names = True
                *_, last = re.finditer(rf"^{name} *= *", before, re.MULTILINE)
                return value(parse_expression(_expression_at(before, last.end())), depth + 1)
            case ast.Call(ast.Name("len"), [argument]):
                return len(value(argument, depth + 1))
        return ast.literal_eval(node)

    try:
        node = parse_expression(call)
        if not isinstance(node, ast.Call) or node.keywords:
            return None, False
        return Arguments(tuple(map(value, node.args))), used_names
    except _NOT_LITERAL:
        return None, used_names
