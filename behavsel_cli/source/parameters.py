"""What a function's source says of its parameters. Annotations and defaults are read, never evaluated."""

import ast
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Any

from behavsel_cli.model.limits import ReadError
from behavsel_cli.model.programs import Program
from behavsel_cli.source.definitions import Function, definitions_of
from behavsel_cli.source.literals import LiteralReader
from behavsel_cli.source.syntax import FunctionNode, decorator_names, last_name


@dataclass(frozen=True)
class Parameter:
    name: str
    annotation: ast.expr | None
    default: ast.expr | None
    position: int | None  # None if it can only be given by name.
    by_name: bool  # Whether it can be.
    function: Function

    @property
    def docstring(self) -> str:
        """Its function's."""
        node = self.function.node
        return (isinstance(node, FunctionNode) and ast.get_docstring(node, clean=False)) or ""

    def default_value(self) -> Any:
        """None also where it is not a literal."""
        return next(_literals(self.default), None) if self.default else None

    def compared_with(self) -> list[Any]:
        """The literals of `mode == "fast"` and `mode in ("a", "b")`."""
        return list(self._compared({self.name}, indexed=False))

    def items_compared_with(self) -> list[Any]:
        """The literals of `text[at] == "("`, and of `char == "("` in a loop over it."""
        names = set()
        for node in ast.walk(self.function.node):
            if isinstance(node, ast.For | ast.comprehension):
                match node.iter, node.target:
                    case (ast.Name(self.name), ast.Name(item)) | (
                        ast.Call(ast.Name("enumerate"), [ast.Name(self.name)]),
                        ast.Tuple([_, ast.Name(item)]),
                    ):
                        names.add(item)
        return [*self._compared(names, indexed=False), *self._compared({self.name}, indexed=True)]

    def _compared(self, names: set[str], indexed: bool) -> Iterator[Any]:
        def is_subject(node: ast.expr) -> bool:
            inner = node.value if indexed and isinstance(node, ast.Subscript) else node
            return isinstance(inner, ast.Name) and inner.id in names and (inner is not node) == indexed

        for node in ast.walk(self.function.node):
            match node:
                case ast.Compare(left, [ast.In() | ast.NotIn()], [right]) if is_subject(left):
                    for group in _literals(right):
                        if isinstance(group, str | list | tuple | set | dict):
                            yield from sorted(group, key=repr)
                case ast.Compare(left, [ast.Eq() | ast.NotEq() | ast.Is() | ast.IsNot()], [right]):
                    for subject, other in ((left, right), (right, left)):
                        if is_subject(subject):
                            yield from _literals(other)
                case ast.MatchValue(value) if any(map(is_subject, self._matched(node))):
                    yield from _literals(value)

    def _matched(self, pattern: ast.pattern) -> Iterator[ast.expr]:
        for node in ast.walk(self.function.node):
            if isinstance(node, ast.Match) and any(pattern in ast.walk(it.pattern) for it in node.cases):
                yield node.subject


def parameters_of(program: Program, entry: str) -> list[Parameter] | None:
    """Without `self`, `*args` and `**kwargs`. None if the definition is not in sight.

    An entry with a leading dot, `.Class.method`, is called as its class has it, and so takes `self`.
    """
    function = definitions_of(program).functions.get(entry.removeprefix("."))
    if function is None:
        return None
    if entry.startswith(".") and isinstance(function.node, FunctionNode):
        function = replace(function, is_method="classmethod" in decorator_names(function.node))
    spec = function.node.args
    positional = [*spec.posonlyargs, *spec.args]
    defaults = dict(zip(reversed(positional), reversed(spec.defaults), strict=False))
    visible = [it for it in positional if it.arg in function.signature.parameters]
    return [
        Parameter(it.arg, it.annotation, defaults.get(it), position, it not in spec.posonlyargs, function)
        for position, it in enumerate(visible)
    ] + [
        Parameter(it.arg, it.annotation, default, None, True, function)
        for it, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True)
    ]


def usual_parameters(programs: Sequence[Program], entry: str) -> list[Parameter] | None:
    """Of a program that requires the commonest number of them, with annotations from its like."""
    found = [it for program in programs if (it := parameters_of(program, entry)) is not None]
    if not found:
        return None
    counts = [sum(it.default is None for it in parameters) for parameters in found]
    [(usual, _)] = Counter(counts).most_common(1)
    first, *alike = (parameters for parameters, count in zip(found, counts, strict=True) if count == usual)
    annotations = {at: it.annotation for each in alike for at, it in enumerate(each) if it.annotation}
    return [replace(it, annotation=it.annotation or annotations.get(at)) for at, it in enumerate(first)]


def calls_itself(function: Function) -> bool:
    name = getattr(function.node, "name", None)
    return any(isinstance(it, ast.Call) and last_name(it.func) == name for it in ast.walk(function.node))


def _literals(node: ast.expr) -> Iterator[Any]:
    """Its value, if it is a literal."""
    try:
        yield LiteralReader().value(node)
    except ReadError:
        return
