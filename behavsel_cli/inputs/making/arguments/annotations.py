"""Small, plain values of an annotated type."""

import ast
import string
from collections.abc import Callable
from random import Random
from typing import Any

from behavsel_cli.source.syntax import last_name, parse_expression

_SEQUENCES = {"list", "sequence", "iterable", "collection", "mutablesequence"}
_MAPPINGS = {"dict", "mapping", "mutablemapping"}
_DRAWS = 12  # Enough that each member of a union is drawn, and signs and empty values too.
_SIZES = (0, 1, 2, 3, 3, 4, 5, 6)
_WHOLE = (*range(1, 21), *range(0, -9, -1))
_LETTERS = string.ascii_lowercase + "aeiou  AEZ12"


def _text(rng: Random) -> str:
    return "".join(rng.choices(_LETTERS, k=rng.randrange(9)))


_PLAIN: dict[str, Callable[[Random], Any]] = {
    "int": lambda rng: rng.choice(_WHOLE),
    "float": lambda rng: rng.choice(_WHOLE) * 0.75,
    "bool": lambda rng: rng.choice((False, True)),
    "str": _text,
    "anystr": _text,
    "bytes": lambda rng: _text(rng).encode(),
    "any": lambda rng: rng.choice((rng.choice(_WHOLE), _text(rng))),
}


def draw_values(annotation: ast.expr, rng: Random) -> list[Any]:
    """None of a type that is not made of Python's literals. In a union, only the members that are."""
    values = []
    for _ in range(4 * _DRAWS):
        try:
            values.append(_draw(annotation, rng))
        except (TypeError, SyntaxError, ValueError, RecursionError):
            continue
        if len(values) == _DRAWS:
            break
    return values


def _draw(node: ast.expr, rng: Random) -> Any:
    match node:
        case ast.Constant(None):
            return None
        case ast.Constant(str(quoted)):
            return _draw(parse_expression(quoted), rng)
        case ast.BinOp(left, ast.BitOr(), right):
            return _draw(rng.choice((left, right)), rng)
        case ast.Subscript(base, inner):
            return _generic(
                last_name(base).lower(), inner.elts if isinstance(inner, ast.Tuple) else [inner], rng
            )
    name = last_name(node).lower()
    return _PLAIN[name](rng) if name in _PLAIN else _generic(name, [], rng)


def _generic(name: str, inner: list[ast.expr], rng: Random) -> Any:
    open_ended = not inner or ast.unparse(inner[-1]) == "..."
    parts = (inner[:-1] if open_ended else inner) or [ast.Name("int")]
    if name == "literal":
        return ast.literal_eval(rng.choice(parts))
    if name == "annotated":
        return _draw(parts[0], rng)
    if name in ("optional", "union"):
        return _draw(rng.choice([*parts, *parts, ast.Constant(None)] if name == "optional" else parts), rng)
    if name == "tuple" and not open_ended:
        return tuple(_draw(part, rng) for part in parts)
    count = range(rng.choice(_SIZES))
    if name in _MAPPINGS:
        return {_draw(parts[0] if inner else ast.Name("str"), rng): _draw(parts[-1], rng) for _ in count}
    kind = list if name in _SEQUENCES else {"tuple": tuple, "set": set, "frozenset": frozenset}.get(name)
    if kind is None:
        raise TypeError(name)
    _draw(parts[0], rng)  # So that a list of an unknown type is unknown, and not always empty.
    return kind(_draw(parts[0], rng) for _ in count)
