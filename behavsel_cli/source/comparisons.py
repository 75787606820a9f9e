"""Makes each comparison of numbers visible to a tracer of lines."""

import ast
from dataclasses import replace

from behavsel_cli.model.programs import Program
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.source.syntax import parse

_ORDERINGS = (ast.Lt, ast.LtE, ast.Gt, ast.GtE, ast.Eq, ast.NotEq)
# Runs other lines for less, equal and greater. It names no builtin, since a program may rebind those.
_MARKER = """
def _compared_{0}(left, right, numbers=((0).__class__, (0.0).__class__)):
    if left.__class__ in numbers and right.__class__ in numbers and left <= right:
        if left == right:
            return right
    return right
"""


def with_marked_comparisons(program: Program) -> Program:
    """A copy that behaves alike, in which even `x // 60 == 45` takes one path below 2700 and another above.

    Halving between two such inputs then finds the threshold. Line numbers are not kept.
    """
    if program.code is None:
        return program
    marking = _Marking()
    try:
        body = [marking.visit(statement) for statement in parse(program.source)]
        futures = [at for at, it in enumerate(body) if getattr(it, "module", "") == "__future__"]
        start = futures[-1] + 1 if futures else 0
        body[start:start] = parse("".join(map(_MARKER.format, range(marking.count))))
        marked = replace(program, source=ast.unparse(ast.Module(body, [])))
    except (SyntaxError, RecursionError, ValueError):
        return program
    return marked if marked.code else program  # `:=` is not allowed everywhere.


def marker_lines(marked: Program) -> set[int]:
    """Those that were added."""
    functions = definitions_of(marked).functions.items()
    nodes = [function.node for name, function in functions if name.startswith("_compared_")]
    return {line for node in nodes for line in range(node.lineno, (node.end_lineno or 0) + 1)}


class _Marking(ast.NodeTransformer):
    """Turns `a < b` into `(_left_0 := a) < _compared_0(_left_0, b)`."""

    def __init__(self) -> None:
        self.count = 0

    def visit_Compare(self, node: ast.Compare) -> ast.Compare:
        self.generic_visit(node)
        operands = [node.left, *node.comparators]
        for at, operator in enumerate(node.ops):
            if isinstance(operator, _ORDERINGS) and not any(map(_is_text, operands)):
                left, marker = ast.Name(f"_left_{self.count}"), ast.Name(f"_compared_{self.count}")
                operands[at] = ast.NamedExpr(left, operands[at])
                operands[at + 1] = ast.Call(marker, [left, operands[at + 1]], [])
                self.count += 1
        return ast.Compare(operands[0], node.ops, operands[1:])


def _is_text(node: ast.expr) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str | bytes)
