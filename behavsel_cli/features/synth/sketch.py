"""Reads a sketch: Python with holes."""

import ast
import re
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.ranges import NumberRange, read_range
from behavsel_cli.features.synth.records import Hole, HoleKind, Sketch
from behavsel_cli.model.compiling import compile_quietly
from behavsel_cli.model.values import shorten
from behavsel_cli.source.syntax import parse_expression

MOST_HOLES = 100
MOST_OPTIONS = 1000
LONGEST_SKETCH = 200_000

_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "@")
_OPERATORS = {
    *_ARITHMETIC,
    *(f"{operator}=" for operator in _ARITHMETIC),
    *("<", "<=", ">", ">=", "==", "!=", "~", "and", "or", "not", "in", "not in", "is", "is not"),
}
_FORMS = 'write ??, ??f, ??b, ??{0..9}, ??{"a", "b"}, ??{min, max} or ??{<, <=}'
# `tokenize` would do, but from Python 3.12 it may stop at text that is not Python.
_STRING_OR_COMMENT = "|".join(
    [
        r"#[^\n]*",
        *(rf"{quote * 3}(?:[^\\]|\\.)*?{quote * 3}" for quote in "'\""),
        *(rf"{quote}(?>(?:[^\\\n{quote}]|\\.)*){quote}" for quote in "'\""),
    ]
)
_HOLE = re.compile(rf"{_STRING_OR_COMMENT}|(?P<hole>\?+\w*\{{?)", re.DOTALL)
_OPTION_MARK = re.compile(rf"{_STRING_OR_COMMENT}|[\[\](){{}},]", re.DOTALL)
_BINDS_TIGHTLY = re.compile(r"(?>(?:\s|\\\n|#[^\n]*\n)*)(?:\*\*|[.\[(]|\?\?\{[^}]*\*\*)")
_ATOMS = (ast.Name, ast.Attribute, ast.Call, ast.Subscript)
_WORD_CHARACTER = re.compile(r"[\w.]")


class _MalformedError(Exception):
    pass


def parse_sketch(source: str, path: str, numbers: NumberRange) -> Sketch:
    if len(source) > LONGEST_SKETCH:
        raise UsageError(f"{path}: the sketch is longer than the limit of {LONGEST_SKETCH:,} characters.")
    parts: list[str] = []
    holes: list[Hole] = []
    spans: list[str] = []
    taken = position = 0
    while mark := _HOLE.search(source, position):
        position = mark.end()
        if not mark["hole"]:
            continue
        try:
            if len(holes) == MOST_HOLES:
                raise _MalformedError(f"there are more holes than the limit of {MOST_HOLES}")
            hole, position = _read_hole(source, mark, numbers)
        except _MalformedError as error:
            line = source.count("\n", 0, mark.start()) + 1
            raise UsageError(f"{path}:{line}: {error}.") from None
        parts.append(source[taken : mark.start()])
        holes.append(hole)
        spans.append(source[mark.start() : position])
        taken = position
    sketch = Sketch((*parts, source[taken:]), tuple(holes), numbers.integers or range(1))
    _check_syntax(sketch, spans, path)
    if not holes:
        raise UsageError(
            f"{path}: the sketch has no holes; {_FORMS}. To compare a finished program, use `behavsel diff`."
        )
    return sketch


def _read_hole(source: str, mark: re.Match[str], numbers: NumberRange) -> tuple[Hole, int]:
    start, end = mark.span()
    before = source[start - 1 : start]
    if mark[0] not in ("??", "??f", "??b", "??{"):
        raise _MalformedError(f"{shorten(mark[0], 30)} is not a hole; {_FORMS}")
    options: list[str] = []
    if mark[0] == "??{":
        options, end = _split_options(source, end)
    after = source[end : end + 1]
    if options and _OPERATORS.issuperset(operators := [" ".join(option.split()) for option in options]):
        values = tuple(dict.fromkeys(operators))
        left, right = (" " if side.isalnum() or side in ("_", "?", "}") else "" for side in (before, after))
        texts = tuple(f"{left}{value}{right}" if value[0].isalpha() else value for value in values)
        return Hole(HoleKind.SYNTAX, values, texts), end
    if before == "." and options and all(map(str.isidentifier, options)):
        names = tuple(dict.fromkeys(options))  # Of attributes, as in `text.??{upper, lower}()`.
        return Hole(HoleKind.SYNTAX, names, names), end
    if _WORD_CHARACTER.match(before) or after.isalnum() or (mark[0] == "??" and after == "."):
        raise _MalformedError("a hole stands for a whole value; set it apart with a space or brackets")
    tight = bool(_BINDS_TIGHTLY.match(source, end))
    if mark[0] == "??" and numbers.integers:
        return Hole(HoleKind.INTEGER, binds_tightly=tight), end
    if mark[0] in ("??", "??f"):
        return _choice(_listed(numbers.as_floats() if mark[0] == "??f" else numbers), tight), end
    choices: dict[str, Any] = {}
    for option in options or ["False", "True"]:
        choices |= _listed(listed) if (listed := read_range(option)) else _option(option)
    return _choice(choices, tight), end


def _split_options(source: str, start: int) -> tuple[list[str], int]:
    """The texts between the commas, and where the hole ends."""
    options, option, depth = [], "", 0
    while mark := _OPTION_MARK.search(source, start):
        option += source[start : mark.start()]
        start = mark.end()
        if depth == 0 and mark[0] in ",}":
            options.append(option.strip())
            option = ""
            if len(options) > MOST_OPTIONS:
                raise _MalformedError(f"the hole has more options than the limit of {MOST_OPTIONS:,}")
            if mark[0] == "}":
                options = options[:-1] if len(options) > 1 and not options[-1] else options
                if not all(options):
                    raise _MalformedError(f"an option is missing; {_FORMS}")
                return options, start
        elif not mark[0].startswith("#"):
            option += mark[0]
            depth += (mark[0] in "([{") - (mark[0] in ")]}")
    raise _MalformedError("this ??{ is never closed")


class _Expression(str):
    """An option that is not a literal."""


def _listed(numbers: NumberRange) -> dict[str, Any]:
    try:
        return {repr(value): value for value in sorted(numbers.values(), reverse=True)}  # 1 before -1.
    except ValueError as error:
        raise _MalformedError(str(error)) from None


def _option(text: str) -> dict[str, Any]:
    """Its value by its text, in brackets if it would mix with the operators around it."""
    try:
        node = parse_expression(f"({text})")
    except SyntaxError:
        raise _MalformedError(
            f"{shorten(text, 40)} is not a literal, an expression or a range from low to high. "
            "A hole that lists operators can list nothing else"
        ) from None
    try:
        value = ast.literal_eval(node)
    except (ValueError, TypeError, RecursionError):
        return {text if isinstance(node, _ATOMS) and "\n" not in text else f"({text})": _Expression(text)}
    return {f"({text})" if type(value) is complex and not text.startswith("(") else text: value}


def _choice(options: dict[str, Any], tight: bool) -> Hole:
    if all(type(value) in (int, float) for value in options.values()):
        options = dict(sorted(options.items(), key=lambda option: abs(option[1])))
    values = tuple(options.values())
    try:
        hash(values)
        kind = HoleKind.SYNTAX if _Expression in map(type, values) else HoleKind.CONSTANT
    except TypeError:
        kind = HoleKind.SYNTAX
    return Hole(
        kind, tuple(str(it) if type(it) is _Expression else it for it in values), tuple(options), tight
    )


def _check_syntax(sketch: Sketch, spans: list[str], path: str) -> None:
    """The first fill must compile, and so must each operator and expression in its place."""
    for texts in sketch.single_changes():
        try:
            compile_quietly(sketch.joined(texts))
        except SyntaxError as error:
            line = _line_in_source(sketch, texts, spans, error.lineno or 1)
            raise UsageError(
                f"{path}:{line}: with its holes filled, this is not Python: {error.msg}."
            ) from None


def _line_in_source(sketch: Sketch, texts: list[str], spans: list[str], line: int) -> int:
    """A hole may be written over more lines than its fill takes."""
    reached = 1
    for part, text, span in zip(sketch.parts, texts, spans, strict=False):
        reached += part.count("\n")
        if reached >= line:
            break
        reached += span.count("\n")
        line += span.count("\n") - text.count("\n")
    return line
