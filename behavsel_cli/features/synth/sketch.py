"""Reads a sketch: Python with holes."""

import ast
import re
import warnings
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.records import Hole, HoleKind, Sketch
from behavsel_cli.model.values import shorten

MOST_HOLES = 100
MOST_OPTIONS = 1000
LONGEST_SKETCH = 200_000

_ARITHMETIC = ("+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^", "@")
_OPERATORS = {
    *_ARITHMETIC,
    *(f"{operator}=" for operator in _ARITHMETIC),
    *("<", "<=", ">", ">=", "==", "!=", "~", "and", "or", "not", "in", "not in", "is", "is not"),
}
_FORMS = 'write ??, ??b, ??{"a", "b"} or ??{<, <=}'
# `tokenize` would do, but from Python 3.12 it may stop at text that is not Python.
_STRING_OR_COMMENT = "|".join(
    [
        r"#[^\n]*",
        *(rf"{quote * 3}(?:[^\\]|\\.)*?{quote * 3}" for quote in "'\""),
        *(rf"{quote}(?:[^\\\n{quote}]|\\.)*+{quote}" for quote in "'\""),
    ]
)
_HOLE = re.compile(rf"{_STRING_OR_COMMENT}|(?P<hole>\?+\w*\{{?)", re.DOTALL)
_OPTION_MARK = re.compile(rf"{_STRING_OR_COMMENT}|[\[\](){{}},]", re.DOTALL)
_BINDS_TIGHTLY = re.compile(r"(?:\s|\\\n|#[^\n]*\n)*+(?:\*\*|[.\[(]|\?\?\{[^}]*\*\*)")
_WORD_CHARACTER = re.compile(r"[\w.]")


class _MalformedError(Exception):
    pass


def parse_range(text: str) -> range:
    bounds = re.fullmatch(r"\s*([-+]?\d{1,18})\s*\.\.\s*([-+]?\d{1,18})\s*", text)
    if not bounds or int(bounds[1]) > int(bounds[2]):
        raise UsageError(
            f"--range {shorten(text, 60)}: write LO..HI, as in -100..100, with LO no larger than HI "
            "and at most 18 digits in each."
        )
    return range(int(bounds[1]), int(bounds[2]) + 1)


def parse_sketch(source: str, path: str, integers: range) -> Sketch:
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
            hole, position = _read_hole(source, mark)
        except _MalformedError as error:
            line = source.count("\n", 0, mark.start()) + 1
            raise UsageError(f"{path}:{line}: {error}.") from None
        parts.append(source[taken : mark.start()])
        holes.append(hole)
        spans.append(source[mark.start() : position])
        taken = position
    sketch = Sketch((*parts, source[taken:]), tuple(holes), integers)
    _check_syntax(sketch, spans, path)
    if not holes:
        raise UsageError(
            f"{path}: the sketch has no holes; {_FORMS}. To compare a finished program, use `behavsel diff`."
        )
    return sketch


def _read_hole(source: str, mark: re.Match[str]) -> tuple[Hole, int]:
    start, end = mark.span()
    before = source[start - 1 : start]
    if mark[0] not in ("??", "??b", "??{"):
        raise _MalformedError(f"{shorten(mark[0], 30)} is not a hole; {_FORMS}")
    options: list[str] = []
    if mark[0] == "??{":
        options, end = _split_options(source, end)
    after = source[end : end + 1]
    if options and _OPERATORS.issuperset(operators := [" ".join(option.split()) for option in options]):
        values = tuple(dict.fromkeys(operators))
        left, right = (" " * (side.isalnum() or side in ("_", "?", "}")) for side in (before, after))
        texts = tuple(f"{left}{value}{right}" if value[0].isalpha() else value for value in values)
        return Hole(HoleKind.SYNTAX, values, texts), end
    if _WORD_CHARACTER.match(before) or after.isalnum() or (mark[0] == "??" and after == "."):
        raise _MalformedError("a hole stands for a whole value; set it apart with a space or brackets")
    tight = bool(_BINDS_TIGHTLY.match(source, end))
    if mark[0] == "??":
        return Hole(HoleKind.INTEGER, binds_tightly=tight), end
    return _choice(options or ["False", "True"], tight), end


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


def _choice(options: list[str], tight: bool) -> Hole:
    values = {_atom(option): _literal(option) for option in options}
    if all(type(value) in (int, float) for value in values.values()):
        values = dict(sorted(values.items(), key=lambda option: abs(option[1])))
    try:
        hash(tuple(values.values()))
        kind = HoleKind.CONSTANT
    except TypeError:
        kind = HoleKind.SYNTAX
    return Hole(kind, tuple(values.values()), tuple(values), tight)


def _atom(option: str) -> str:
    """Such as 1+2j, which would mix with the operators around it."""
    return f"({option})" if type(_literal(option)) is complex and not option.startswith("(") else option


def _literal(option: str) -> Any:
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.literal_eval(option)
    except (SyntaxError, ValueError, TypeError, RecursionError, MemoryError):
        raise _MalformedError(
            f"{shorten(option, 40)} is not a literal. List only operators, or only literals, quoting text"
        ) from None


def _check_syntax(sketch: Sketch, spans: list[str], path: str) -> None:
    """The first fill must compile, and so must each operator in its place."""
    first = sketch.texts(sketch.first_fill)
    trials = [first]
    for place, hole in enumerate(sketch.holes):
        if hole.is_operator:
            trials += [[*first[:place], text, *first[place + 1 :]] for text in hole.texts[1:]]
    for texts in trials:
        try:
            with warnings.catch_warnings(action="ignore"):
                compile(sketch.joined(texts), "<sketch>", "exec", dont_inherit=True)
        except SyntaxError as error:
            line = _line_in_source(sketch, texts, spans, error.lineno or 1)
            raise UsageError(
                f"{path}:{line}: with its holes filled, this is not Python: {error.msg}."
            ) from None
        except (ValueError, RecursionError, MemoryError) as error:
            raise UsageError(
                f"{path}: the sketch does not compile: {error or 'nested too deeply'}."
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
