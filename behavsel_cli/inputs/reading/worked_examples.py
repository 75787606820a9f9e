"""Finds the calls that a task's text works through, with their answers.

Each spelling is rewritten as an assert, so that one reader decides what a claim means.
"""

import re
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, islice
from typing import NamedTuple

from behavsel_cli.inputs.reading.suites import SuiteReader
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.limits import ReadError
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.source.literals import LiteralReader

_STRING = r"""(?:"(?>(?:[^"\\\n]|\\.)*)"|'(?>(?:[^'\\\n]|\\.)*)')"""
_ATOM = re.compile(rf"[bru]?{_STRING}|[-+]?\d[\d_]*(?:\.\d+)?(?:[eE][-+]?\d+)?(?!\w)|-?[A-Za-z_]\w*")
_BRACKET = re.compile(rf"{_STRING}|([(\[{{])|([)\]}}])")
_LONGEST_VALUE = 10_000  # Characters searched for a closing bracket.
_MOST_EXAMPLES = 500  # Places tried for each spelling.

_ARROW = r"[=-]{1,2}>|[\u2190-\u21ff\u2794-\u27bf\u27f0-\u27ff]"
_VERB = (
    r"(?:(?:should|must|will|would) +)?(?:return|give|yield|produce|output|equal|evaluates? to|be|is)s?\b"
    r"|expected(?: +(?:output|result))?|result"
)
_CONNECTOR = re.compile(
    rf"[`*;, \t]*+(?:(?:(?:#|//) *)?(?:{_ARROW}|={{1,3}}|{_VERB})"
    rf"|\n[\s*#]*+(?:{_ARROW}|output|expected output))"
    r"[:`* \t]*+|[` ]*+\|[` ]*+(?=[^|\n]*\|? *(?:\n|\Z))",  # Or it is a table row's last cell.
    re.IGNORECASE,
)
_RAISES = re.compile(rf"[`# \t]*+(?:(?:{_ARROW}|should|must) *)?(?:raise|throw)s? +(?:an? +)?`?([A-Z]\w+)")
_COMMENT = re.compile(r"[ \t]*#[ \t]*")
_PART_OF_A_FORMULA = re.compile(r"(?:[\w)\]] *[-+*/%] *|\w\(|\b(?:def|not) +)\Z")
_NOT_WANTED = re.compile(
    r"\b(?:currently|at present|wrongly|incorrectly|mistakenly|bug(?:gy)?|instead of|but (?:it )?should)\b",
    re.IGNORECASE,
)
_AMID_PROSE = re.compile(r"\b(?:Explanation|[Dd]efine[ds]?|[Ll]et|[Ww]here)\b.*\Z")
_WANTED = re.compile(r"[`* ]*+(?:should|must)\b")
_GOES_ON = re.compile(
    r"[`* \t]*+(?:[-+/%^<>=\u00d7]|(?:if|when|unless|or|times|than)\b)| *\*+ *[\w(]|\w|[.,]\d"
)

_ASSERT = re.compile(r"^[ \t>*`-]*+(assert\b.*)", re.MULTILINE)
_DOCTEST = re.compile(
    r"""^[ \t]*>>> ?(?P<code>.*(?>(?:\n[ \t]*\.\.\. .*)*))"""
    r"""(?P<shown>(?>(?:\n(?![ \t]*(?:>>>|\"{3}|'{3}|```|$)).*)*))""",
    re.MULTILINE,
)
_INPUT = re.compile(
    r"\b(?:Input(?: *\d+)?[* ]*+[:\n]|(?:For|Given|With|If|When) (?=`?\w+ *=))[\s`*]*+", re.IGNORECASE
)
_NAME = re.compile(r"(\w+) *[=:] *")
_BETWEEN_ARGUMENTS = re.compile(r"[\s,;`]*+(?:and +`?)?")
_OUTPUT = re.compile(
    r"(?:[\s`*,;-]*+(?:Expected +)?Output(?: *\d+)?[* ]*+[:\n]"
    r"|[^\n=]{0,80}?\b(?:(?:output|result|answer) +(?:(?:should|will|must) +be|is)"
    r"|should +return|returns))[\s`*:]*+",
    re.IGNORECASE,
)
_ANY_ORDER = re.compile(r"\b(?:return|output)[^.\n]{0,80}\bin\W+any order", re.IGNORECASE)
_ROUNDED = re.compile(r"\d\.(\d{4,})")  # Fewer places are more likely exact, as 2.5 or 0.125 are.


class _Found(NamedTuple):
    offset: int
    code: str
    as_python: bool = True  # If not, the text can't tell a tuple from a list.


def worked_examples(text: str, place: str, entry: str, parameters: Sequence[str]) -> list[Case]:
    """As guesses, in the text's order. What can't be read is passed over, since most of the text is prose."""
    name = entry.rpartition(".")[2]
    labelled = list(_inputs_and_outputs(text, name, parameters))
    calls = _calls(text, name)
    if labelled:  # Such a task's definitions and explanations may use the name for something else.
        calls = (it for it in calls if not _AMID_PROSE.search(text, max(it.offset - 80, 0), it.offset))
    found = sorted(chain(_doctests(text), _asserts(text), calls, labelled))
    reader, any_order = SuiteReader(entry, trusted=False), bool(_ANY_ORDER.search(text))
    cases: dict[str, Case] = {}
    for item in found:
        known, line = len(reader.inputs), text.count("\n", 0, item.offset) + 1
        reader.read(item.code, f"{place}:{line}", numbered=False)
        for case in reader.inputs[known:]:
            claim = _as_meant(case.guesses[0], item, any_order)
            cases.setdefault(case.identity, replace(case, guesses=(claim,)))
    return list(cases.values())


def _as_meant(claim: Expectation, item: _Found, any_order: bool) -> Expectation:
    if claim.relation is not Relation.EQUALS or claim.tolerance or claim.through:
        return claim
    claim = replace(claim, strict=item.as_python)
    if places := [len(digits) for digits in _ROUNDED.findall(item.code.rpartition("==")[2])]:
        return replace(claim, tolerance=Sameness(atol=10.0 ** -min(places)))
    if any_order and isinstance(claim.value, list):
        try:
            return replace(claim, value=sorted(claim.value), through=("sorted",))
        except TypeError:
            pass
    return claim


def _doctests(text: str) -> Iterator[_Found]:
    shows_answers = any(test["shown"] for test in _DOCTEST.finditer(text))
    for test in islice(_DOCTEST.finditer(text), _MOST_EXAMPLES):
        code = re.sub(r"\n[ \t]*\.\.\. ", "\n", test["code"]).strip()
        shown = [line.strip() for line in test["shown"].split("\n")[1:]]
        expression = f"({code}\n)"
        if shown and shown[0].startswith("Traceback"):
            if error := re.search(
                r"^([\w.]+)(?::|$)", "\n".join(it for it in shown[1:] if it != "..."), re.MULTILINE
            ):
                yield _Found(test.start(), f"with raises({error[1]}): {expression}")
        elif shown and code.startswith("print("):
            yield _Found(test.start(), f"assert (str{code[5:]}\n) == {chr(10).join(shown)!r}")
        elif shown and (answer := _answer_at("\n".join(shown), 0)):
            if "==" not in code:
                yield _Found(test.start(), f"assert {expression} == {answer}")
            elif shown[0] == "True":
                yield _Found(test.start(), f"assert {expression}")
        elif re.match(r"\w+ *=(?!=)", code):
            yield _Found(test.start(), code)
        elif not shown and code.endswith(")") and "==" not in code and shows_answers:
            yield _Found(test.start(), f"assert {expression} is None")


def _asserts(text: str) -> Iterator[_Found]:
    for line in islice(_ASSERT.finditer(text), _MOST_EXAMPLES):
        yield _Found(line.start(1), text[line.start(1) : _end_of_line(text, line.start(1))].rstrip("` "))


def _calls(text: str, name: str) -> Iterator[_Found]:
    """`f(1) ==> 2`, `f(1) should return 2` and the like."""
    for opening in islice(re.finditer(rf"\b{re.escape(name)} ?(?=\()", text), _MOST_EXAMPLES):
        end = _end_of_brackets(text, opening.end())
        if end is None or _PART_OF_A_FORMULA.search(text, max(opening.start() - 10, 0), opening.start()):
            continue
        line = text[text.rfind("\n", 0, opening.start()) + 1 : _end_of_line(text, end)]
        call = text[opening.start() : end]
        if _NOT_WANTED.search(re.sub(_STRING, "", line)) and not _WANTED.match(text, end):
            continue  # A bug report, which gives the answer that is to go.
        if raises := _RAISES.match(text, end):
            yield _Found(opening.start(), f"with raises({raises[1]}): {call}")
        elif answer := _answer_after(text, end):
            yield _Found(opening.start(), f"assert {call} == {answer}")


def _answer_after(text: str, end: int) -> str | None:
    if connector := _CONNECTOR.match(text, end):
        return _answer_at(text, connector.end())
    comment = _COMMENT.match(text, end)
    return _rest_of_line(text, comment.end()) if comment else None


def _inputs_and_outputs(text: str, name: str, parameters: Sequence[str]) -> Iterator[_Found]:
    """`Input: a = 1, b = 2` with `Output: 3`, and `For a = 1 the output should be 3`."""
    for opening in islice(_INPUT.finditer(text), _MOST_EXAMPLES):
        at, names, values = opening.end(), [], []
        while True:
            label = _NAME.match(text, at)
            value = _value_at(text, label.end() if label else at)
            if value is None or (label and label[1].lower() == "output"):
                break
            names.append(label[1] if label else "")
            values.append(value)
            gap = _BETWEEN_ARGUMENTS.match(text, (label.end() if label else at) + len(value))
            at = gap.end() if gap else at
        output = _OUTPUT.match(text, at)
        if values and output and (answer := _answer_at(text, output.end())):
            if sorted(names) == sorted(parameters):
                values = [values[names.index(parameter)] for parameter in parameters]
            yield _Found(opening.start(), f"assert {name}({', '.join(values)}) == {answer}", as_python=False)


def _answer_at(text: str, start: int) -> str | None:
    """The value that stands here, without the sentence or the working around it."""
    if whole := _rest_of_line(text, start):
        return whole
    value = _value_at(text, start)
    return value if value and not _GOES_ON.match(text, start + len(value)) else None


def _rest_of_line(text: str, start: int) -> str | None:
    line = text[start : _end_of_line(text, start)].strip().rstrip("`*.,;| ")
    if worked_out := re.fullmatch(r"[\d\s()+*/.=-]+= *(-?[\d.]+)", line):
        return worked_out[1]
    return f"({line}\n)" if not re.match(r"\d+,\d{3}", line) and _is_literal(line) else None


def _value_at(text: str, start: int) -> str | None:
    atom = _ATOM.match(text, start)
    end = atom.end() if atom else start
    if text.startswith(("(", "[", "{"), end):
        end = _end_of_brackets(text, end) or start
    return text[start:end] if end > start and _is_literal(text[start:end]) else None


def _is_literal(text: str) -> bool:
    try:
        LiteralReader().read_value(text)
    except ReadError:
        return False
    return True


def _end_of_brackets(text: str, start: int) -> int | None:
    depth = 0
    for token in _BRACKET.finditer(text, start, start + _LONGEST_VALUE):
        depth += bool(token[1]) - bool(token[2])
        if depth <= 0:
            return token.end()
    return None


def _end_of_line(text: str, start: int) -> int:
    """Brackets can carry a line on."""
    while True:
        end = text.find("\n", start) % (len(text) + 1)
        opening = next((it for it in _BRACKET.finditer(text, start, end) if it[1]), None)
        after = _end_of_brackets(text, opening.start()) if opening else None
        if after is None:
            return end
        start = after
