"""Reads what one assertion claims about one call."""

import ast
import math
import sys
from dataclasses import dataclass, field, replace
from typing import Any

from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import CONVERSIONS, Expectation, Relation
from behavsel_cli.model.limits import ReadError
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.source.literals import LiteralReader
from behavsel_cli.source.syntax import last_name, mentioned_names

Claim = tuple[Arguments, Expectation]

RUN_IT = "give the file to --tests, which runs it"
_UNITTEST_COMPARISONS: dict[str, ast.cmpop] = {
    **{f"assert{kind}Equal": ast.Eq() for kind in ("", "List", "Tuple", "Dict", "Set", "MultiLine")},
    "assertEquals": ast.Eq(),
    "assertNotEqual": ast.NotEq(),
    "assertIs": ast.Is(),
    "assertIsNot": ast.IsNot(),
}
_MATH_CLOSENESS = {"rel_tol": 1e-9, "abs_tol": 0.0}
_NUMPY_CLOSENESS = {"rtol": 1e-5, "atol": 1e-8}


@dataclass
class ClaimReader:
    literals: LiteralReader
    entry: str
    aliases: set[str]  # The entry's bare name, and any other that the file gives it.
    results: dict[str, Arguments] = field(default_factory=dict)  # Variables that hold a call's result.
    unread: set[str] = field(default_factory=set)  # Variables that come of a call that could not be read.

    def is_call(self, node: ast.expr) -> bool:
        """Whether this is the entry's result itself."""
        match node:
            case ast.Await(value):
                return self.is_call(value)
            case ast.Call(ast.Attribute(ast.Name("asyncio"), "run"), [value]):
                return self.is_call(value)
            case ast.Call(ast.Attribute(ast.Call(_, args, keywords))) if args or keywords:
                return False  # The object would be built without these arguments.
            case ast.Call(function):
                return last_name(function) in self.aliases
        return isinstance(node, ast.Name) and node.id in self.results

    def arguments(self, node: ast.expr) -> Arguments:
        match node:
            case ast.Name(name) if name in self.results:
                return self.results[name]
            case ast.Await(value) | ast.Call(ast.Attribute(ast.Name("asyncio"), "run"), [value]):
                return self.arguments(value)
            case ast.Call() if self.is_call(node):
                return self.literals.arguments(node)
        if unread := self.unread.intersection(mentioned_names(node)):
            raise ReadError(f"{min(unread)} comes from code that would have to run; {RUN_IT}")
        if not self.involves_call(node):
            raise ReadError(f"it does not call {self.entry}; remove it, or name its function with --entry")
        raise ReadError(f"write it as `assert {self.entry}(literals) == literal`, or {RUN_IT}")

    def from_assert(self, test: ast.expr) -> Claim:
        match test:
            case ast.UnaryOp(ast.Not(), inner):
                return _changed(claim := self.from_assert(inner), negated=not claim[1].negated)
            case ast.Compare(left, [ast.NotEq() | ast.IsNot() as operator], [right]):
                opposite = ast.Eq() if isinstance(operator, ast.NotEq) else ast.Is()
                return _changed(self.from_assert(ast.Compare(left, [opposite], [right])), negated=True)
            case ast.Compare(left, [ast.Eq()], [right]):
                return self._equal(left, right)
            case ast.Compare(left, [ast.Is()], [right]):
                claim = self._equal(left, right)
                if not isinstance(claim[1].value, bool | None):
                    raise ReadError("'is' can only compare with None, True or False; use ==")
                return _changed(claim, relation=Relation.IS)
            case ast.Compare(
                ast.Call(function, [ast.BinOp(left, ast.Sub(), right)]), [ast.Lt() | ast.LtE()], [bound]
            ) if last_name(function) in ("abs", "fabs"):
                return self._equal(left, right, Sameness(0.0, self._tolerance(bound)))
            case ast.Call(function, [left, right], keywords) if not self.is_call(test) and (
                last_name(function) in ("isclose", "allclose")
            ):
                is_numpy = not {"np", "numpy", "allclose"}.isdisjoint(mentioned_names(function))
                stated = self._options(keywords, _NUMPY_CLOSENESS if is_numpy else _MATH_CLOSENESS)
                return _changed(self._equal(left, right, Sameness(*stated)), strict=False)
        arguments, through = self._result(test)
        return arguments, Expectation(Relation.TRUTHY, strict=True, through=through)

    def from_method(self, call: ast.Call) -> Claim:
        """From one of unittest's `assert...` methods, or `pytest.raises` with a function."""
        keywords = [keyword for keyword in call.keywords if keyword.arg != "msg"]
        match last_name(call.func), call.args:
            case name, [left, right, *_] if name in _UNITTEST_COMPARISONS:
                return self.from_assert(ast.Compare(left, [_UNITTEST_COMPARISONS[name]], [right]))
            case "assertTrue", [test, *_]:
                return self.from_assert(test)
            case "assertFalse", [test, *_]:
                return self.from_assert(ast.UnaryOp(ast.Not(), test))
            case (("assertIsNone" | "assertIsNotNone") as name, [result, *_]):
                claim = self.from_assert(ast.Compare(result, [ast.Is()], [ast.Constant(None)]))
                return _changed(claim, negated="Not" in name)
            case "assertCountEqual", [left, right, *_]:
                left, right = (ast.Call(ast.Name("sorted"), [side], []) for side in (left, right))
                return self._equal(left, right)
            case "assertAlmostEqual", [left, right, *more]:
                keywords += [ast.keyword("places", node) for node in more[:1]]
                places, delta = self._options(keywords, {"places": 7, "delta": 0.0})
                return self._equal(left, right, Sameness(0.0, delta or _half_unit(places)))
            case (("assertRaises" | "raises"), [exception, function, *args]):
                return self.raising(ast.Call(function, args, call.keywords), exception)
        raise ReadError(
            f"{last_name(call.func)} is not supported; write: assert {self.entry}(literals) == literal"
        )

    def raising(self, call: ast.expr, exception: ast.expr) -> Claim:
        if not last_name(exception):
            raise ReadError("name one exception class")
        return self.arguments(call), Expectation(Relation.RAISES, last_name(exception), strict=True)

    def _equal(self, left: ast.expr, right: ast.expr, tolerance: Sameness | None = None) -> Claim:
        result, expected = (
            (right, left) if self.involves_call(right) > self.involves_call(left) else (left, right)
        )
        match expected:
            case ast.Call(function, [inner], keywords) if last_name(function) == "approx":
                only_absolute = [keyword.arg for keyword in keywords] == ["abs"]
                defaults = {"rel": 0.0 if only_absolute else 1e-6, "abs": 1e-12}
                claim = self._equal(result, inner, Sameness(*self._options(keywords, defaults)))
                return _changed(claim, strict=False)
        match result:
            case ast.Call(ast.Name("round"), [inner, *places], []) if not self.is_call(result):
                digits = self._tolerance(places[0]) if places else 0
                result, tolerance = inner, Sameness(0.0, _half_unit(digits))
        arguments, through = self._result(result)
        value = self.literals.value(expected)
        return arguments, Expectation(
            Relation.EQUALS, value, strict=True, through=through, tolerance=tolerance
        )

    def _result(self, node: ast.expr) -> tuple[Arguments, tuple[str, ...]]:
        match node:
            case ast.Call(ast.Name(name), [inner], []) if name in CONVERSIONS and not self.is_call(node):
                arguments, through = self._result(inner)
                return arguments, (*through, name)
        return self.arguments(node), ()

    def involves_call(self, node: ast.AST) -> bool:
        known = (self.aliases, self.results, self.unread)
        return any(name in names for name in mentioned_names(node) for names in known)

    def _options(self, keywords: list[ast.keyword], defaults: dict[str, float]) -> tuple[float, float]:
        stated = {keyword.arg: self._tolerance(keyword.value) for keyword in keywords}
        if not stated.keys() <= defaults.keys():
            raise ReadError(f"the only options that can be read here are {' and '.join(defaults)}")
        first, second = (stated.get(name, default) for name, default in defaults.items())
        return first, second

    def _tolerance(self, node: ast.expr) -> float:
        value = self.literals.value(node)
        if not isinstance(value, int | float) or not 0 <= value <= sys.float_info.max:
            raise ReadError("a tolerance or a number of places must be a number from 0 up")
        return float(value)


def _changed(claim: Claim, **changes: Any) -> Claim:
    return claim[0], replace(claim[1], **changes)


def _half_unit(places: float) -> float:
    """How far apart two numbers can be and still agree when rounded."""
    return 0.5 * math.pow(10, -places)
