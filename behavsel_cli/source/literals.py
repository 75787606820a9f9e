"""Reads Python literals and calls, with the little arithmetic that people write in tests. Nothing is run."""

import ast
import json
import math
import operator
import re
from collections.abc import Callable
from copy import deepcopy
from typing import Any, TypeVar

from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.limits import (
    CHARACTERS_PER_ITEM,
    DEEPEST_NESTING,
    TOO_DEEP,
    TOO_LONG,
    Allowance,
    ReadError,
    checked_size,
)
from behavsel_cli.model.values import LONGEST_DECIMAL_BITS, shorten
from behavsel_cli.source.syntax import last_name, parse_expression

Result = TypeVar("Result")

# What repr writes for special numbers, and JSON's words, so that the quick reading of a call agrees.
_NAMED_VALUES = {
    "inf": math.inf,
    "nan": math.nan,
    "infj": complex(0, math.inf),
    "nanj": complex(0, math.nan),
    "Infinity": math.inf,
    "NaN": math.nan,
    "true": True,
    "false": False,
    "null": None,
}
_MATH_MODULES = ("math", "np", "numpy")
_MATH_CONSTANTS = ("inf", "nan", "pi", "e", "tau")
_COLLECTIONS = {kind.__name__: kind for kind in (dict, frozenset, list, set, sorted, tuple)}
_FUNCTIONS: dict[str, Any] = {kind.__name__: kind for kind in (abs, complex, float, int, len, math.sqrt)}
_OPERATORS: dict[type[ast.AST], Callable[..., Any]] = {
    ast.Add: operator.add,
    ast.Sub: operator.sub,
    ast.Mult: operator.mul,
    ast.Div: operator.truediv,
    ast.FloorDiv: operator.floordiv,
    ast.Mod: operator.mod,
    ast.Pow: operator.pow,
    ast.LShift: operator.lshift,
    ast.USub: operator.neg,
    ast.UAdd: operator.pos,
}
_SEQUENCES = (list, tuple, str, bytes)
_SIMPLE_CALL = re.compile(r'([A-Za-z_]\w*)\(([^"\\()]*)\)', re.ASCII)
_decode_json = json.JSONDecoder().raw_decode


class LiteralReader:
    """One per file, since the file's expansions share an allowance."""

    def __init__(self) -> None:
        self.allowance = Allowance()
        self.variables: dict[str, Any] = {}

    def read_value(self, text: str) -> Any:
        return self.value(_expression(text))

    def read_call(self, text: str) -> tuple[str, Arguments]:
        """The function's name and the arguments of a call such as `f([1, 2], by=3)`."""
        if simple := _json_call(text):
            return simple
        match _expression(text):
            case ast.Call(func=function) as call if name := last_name(function):
                return name, self.arguments(call)
        raise ReadError(f"{shorten(text, 60)!r} is not a call; write it like f(1, [2, 3])")

    def arguments(self, call: ast.Call) -> Arguments:
        return _guarded(self._arguments, call)

    def value(self, node: ast.expr) -> Any:
        return _guarded(self._value, node)

    def items(self, node: ast.expr) -> list[Any]:
        """What a loop over the expression would see."""
        return _guarded(self._items, node)

    def _value(self, node: ast.expr, depth: int) -> Any:
        if depth > DEEPEST_NESTING:
            raise ReadError(TOO_DEEP)
        match node:
            case ast.Constant(value) if value is not Ellipsis:
                return value
            case ast.List(elements):
                return self._elements(elements, depth + 1)
            case ast.Tuple(elements):
                return tuple(self._elements(elements, depth + 1))
            case ast.UnaryOp(sign, operand) if type(sign) in _OPERATORS:
                return _OPERATORS[type(sign)](self._value(operand, depth))
            case ast.Set(elements):
                return set(self._elements(elements, depth + 1))
            case ast.Dict(keys, values) if all(keys):
                read_keys = self._elements([key for key in keys if key], depth + 1)
                return dict(zip(read_keys, self._elements(values, depth + 1), strict=True))
            case ast.BinOp(left, operation, right) if type(operation) in _OPERATORS:
                return self._arithmetic(self._value(left, depth), operation, self._value(right, depth))
            case ast.Name(name) if name in self.variables:
                return self._repeated([self.variables[name]], 1)[0]
            case ast.Name(name) if name in _NAMED_VALUES:
                return _NAMED_VALUES[name]
            case ast.Attribute(ast.Name(module), name) if module in _MATH_MODULES and name in _MATH_CONSTANTS:
                return getattr(math, name)
            case ast.Call(ast.Name(name), [source], []) if name in _COLLECTIONS and name != "dict":
                return _COLLECTIONS[name](self._items(source, depth))
            case ast.Call(ast.Name(name) | ast.Attribute(ast.Name("math"), name)) if function := (
                _COLLECTIONS.get(name) or _FUNCTIONS.get(name)
            ):
                given = self._arguments(node, depth)
                return function(*given.args, **given.kwargs)
            case ast.Call(ast.Name("range")):
                raise ReadError("a range is not a literal; write list(range(...))")
            case ast.Name(name):
                raise ReadError(f"{name} has no known value; if it is text, put it in quotes")
        raise ReadError(f"{shorten(ast.unparse(node), 60)} is not a literal; write the value out")

    def _elements(self, nodes: list[ast.expr], depth: int) -> list[Any]:
        values = []
        for node in nodes:
            if isinstance(node, ast.Starred):
                values += self._items(node.value, depth - 1)
            else:
                values.append(self._value(node, depth))
        return values

    def _items(self, node: ast.expr, depth: int) -> list[Any]:
        match node:
            case ast.Call(ast.Name("range"), bounds, []):
                numbers = range(*self._elements(bounds, depth))
                self.allowance.spend(len(numbers) * checked_size(max(abs(numbers.start), abs(numbers.stop))))
                return list(numbers)
        return list(self._value(node, depth))

    def _arguments(self, call: ast.Call, depth: int) -> Arguments:
        kwargs: dict[str, Any] = {}
        for keyword in call.keywords:
            value = self._value(keyword.value, depth)
            given = {keyword.arg: value} if keyword.arg else checked_keywords(value)
            if repeated := kwargs.keys() & given:
                raise ReadError(f"the argument {min(repeated)} is given twice")
            kwargs |= given
        return Arguments(tuple(self._elements(call.args, depth)), kwargs)

    def _arithmetic(self, left: Any, operation: ast.operator, right: Any) -> Any:
        if isinstance(operation, ast.Mult) and isinstance(right, _SEQUENCES):
            left, right = right, left
        if isinstance(left, _SEQUENCES):
            if isinstance(operation, ast.Mult):
                return self._repeated(left, operator.index(right))
            if not isinstance(operation, ast.Add):
                raise ReadError("text and lists can only be joined with + or repeated with *")
        elif isinstance(left, int) and isinstance(right, int):
            bits = _result_bits(left, operation, right)
            if bits > LONGEST_DECIMAL_BITS:
                raise ReadError(TOO_LONG)
            self.allowance.spend(int(bits) // 64)
        return _OPERATORS[type(operation)](left, right)

    def _repeated(self, sequence: Any, times: int) -> Any:
        """Repeats share no lists, so that the call is exactly the one that reports show."""
        if isinstance(sequence, str | bytes):
            self.allowance.spend(len(sequence) * times // CHARACTERS_PER_ITEM)
            return sequence * times
        self.allowance.spend(sum(map(checked_size, sequence)) * times)
        if not any(isinstance(item, list | tuple | dict | set) for item in sequence):
            return sequence * times
        return type(sequence)(deepcopy(item) for item in sequence * times)


def checked_keywords(value: Any) -> dict[str, Any]:
    if isinstance(value, dict) and all(isinstance(key, str) and key.isidentifier() for key in value):
        return value
    raise ReadError("keyword arguments must map parameter names to values, as in {by: 5}")


def _guarded(read: Callable[[Any, int], Result], node: ast.expr) -> Result:
    try:
        return read(node, 0)
    except RecursionError:
        raise ReadError(TOO_DEEP) from None
    except (ArithmeticError, TypeError, ValueError) as error:
        raise ReadError(f"the value can't be worked out: {shorten(str(error), 100)}") from None


def _result_bits(left: int, operation: ast.operator, right: int) -> float:
    match operation:
        case ast.Pow():
            return math.log2(abs(left) or 1) * max(right, 0)
        case ast.LShift():
            return left.bit_length() + right
        case ast.Mult():
            return left.bit_length() + right.bit_length()
    return max(left.bit_length(), right.bit_length())


def _expression(text: str) -> ast.expr:
    try:
        return parse_expression(text)
    except SyntaxError as error:
        raise ReadError(f"{shorten(text, 60)!r} can't be read as Python: {error.msg}") from None


def _json_call(text: str) -> tuple[str, Arguments] | None:
    """Most calls are JSON but for their quotes, and JSON is read ten times as fast as Python."""
    call = _SIMPLE_CALL.fullmatch(text)
    if not call:
        return None
    array = "[" + call[2].replace("'", '"') + "]"
    try:
        args, end = _decode_json(array)
    except (ValueError, RecursionError):
        return None
    if end < len(array):
        return None
    if array.count("[") + array.count("{") > DEEPEST_NESTING:
        for value in args:
            checked_size(value)
    return call[1], Arguments(tuple(args))
