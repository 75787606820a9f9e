"""Which global names a top-level statement reads and changes, and so which statements need each other."""

import ast
import builtins
from collections.abc import Iterable, Iterator

from behavsel_cli.source.syntax import FunctionNode

Definition = FunctionNode | ast.ClassDef
Import = ast.Import | ast.ImportFrom
_Comprehension = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_ALWAYS_THERE = frozenset([*vars(builtins), "__file__", "exit", "quit"])


def bound_names(nodes: Iterable[ast.AST]) -> set[str]:
    """What the statements bind in their own scope."""
    names = set()
    for node in _same_scope(nodes):
        match node:
            case ast.Name(name, ast.Store()) | ast.arg(name):
                names.add(name)
            case ast.alias(name, alias):
                names.add(alias or name.partition(".")[0])
            case _ if isinstance(own := getattr(node, "name", None), str):  # Definitions and `except as`.
                names.add(own)
    return names


def read_names(statements: Iterable[ast.AST]) -> set[str]:
    """The global names that the statements read, now or when their functions are called."""
    names = set()
    waiting: list[tuple[ast.AST, set[str]]] = [(statement, set()) for statement in statements]
    while waiting:
        node, local = waiting.pop()
        inner: list[ast.AST] = []
        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Load) and node.id not in local:
            names.add(node.id)
        elif isinstance(node, ast.Global):
            names.update(node.names)
        elif isinstance(node, _Comprehension):
            local = local | bound_names(node.generators)
        elif isinstance(node, FunctionNode | ast.Lambda):
            inner = [node.body] if isinstance(node, ast.Lambda) else list(node.body)
            own = local | bound_names([node.args, *inner])
            waiting += [(child, own) for child in inner]
        seen = set(inner)
        waiting += [(child, local) for child in ast.iter_child_nodes(node) if child not in seen]
    return names


def missing_names(statements: list[ast.stmt]) -> set[str]:
    """Those that the statements read and nothing in them binds."""
    declared = (node.names for it in statements for node in ast.walk(it) if isinstance(node, ast.Global))
    return read_names(statements).difference(bound_names(statements), _ALWAYS_THERE, *declared)


def changed_names(statements: list[ast.stmt]) -> set[str]:
    """What they bind, or change in place, as `table[0] = 1` and `table.append(1)` do."""
    names = bound_names(statements)
    for node in _same_scope(statements):
        match node:
            case ast.Global(declared):
                names.update(declared)
            case (
                ast.Subscript(holder, _, ast.Store() | ast.Del())
                | ast.Attribute(holder, _, ast.Store() | ast.Del())
                | ast.Expr(ast.Call(ast.Attribute(holder)))
            ):
                while isinstance(holder, ast.Subscript | ast.Attribute):
                    holder = holder.value
                if isinstance(holder, ast.Name):
                    names.add(holder.id)
    return names


def line_range(statement: ast.stmt) -> range:
    first = min(node.lineno for node in [statement, *getattr(statement, "decorator_list", ())])
    return range(first, (statement.end_lineno or first) + 1)


def _same_scope(nodes: Iterable[ast.AST]) -> Iterator[ast.AST]:
    waiting = list(nodes)
    while waiting:
        node = waiting.pop()
        yield node
        if not isinstance(node, Definition | ast.Lambda | _Comprehension):
            waiting += ast.iter_child_nodes(node)
