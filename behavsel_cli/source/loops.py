"""Makes a copy of a program that can prove its own `while` loops endless."""

import ast
import marshal
from collections import Counter
from functools import cache
from pathlib import Path
from types import CodeType

from behavsel_cli.child.calling import loops
from behavsel_cli.model.compiling import compile_quietly
from behavsel_cli.source.imports import imported_modules
from behavsel_cli.source.syntax import mentioned_names, parse, parse_module

# None of these can end a loop from outside, as a signal or a thread can.
_HARMLESS_MODULES = frozenset(
    "__future__ array bisect cmath collections copy dataclasses decimal fractions functools hashlib heapq "  # noqa: SIM905
    "itertools math operator random re statistics string sys time typing".split()
)
_SUSPENDS = (ast.Yield, ast.YieldFrom, ast.Await, ast.AsyncFor, ast.AsyncWith)
_UNSEEN = (ast.Import, ast.ImportFrom, ast.ClassDef)
_ADDS = (ast.Add, ast.Sub, ast.Mult)


def watched(source: str, growth: int) -> CodeType | None:
    """None if no loop lends itself. `growth` is how many bytes a round may add to a list or a string."""
    if not {name.partition(".")[0] for name in imported_modules(source)} <= _HARMLESS_MODULES:
        return None
    try:
        tree = parse_module(source)
        watcher = _Watcher(growth)
        if _has_hidden_state(tree) or not (watcher.visit(tree) and watcher.count):
            return None
        first = next(at for at, statement in enumerate(tree.body) if not _must_lead(statement))
        tree.body[first:first] = parse(
            f"exec(__import__('marshal').loads({_watch_code()!r}), __loops__ := {{}})"
        )
        code: CodeType = compile_quietly(ast.fix_missing_locations(tree))  # type: ignore[arg-type]
    except (SyntaxError, RecursionError):
        return None
    return code


@cache
def _watch_code() -> bytes:
    return marshal.dumps(compile(Path(loops.__file__).read_bytes(), "<loops>", "exec"))


def _must_lead(statement: ast.stmt) -> bool:
    match statement:
        case ast.Expr(ast.Constant()) | ast.ImportFrom("__future__"):
            return True
    return False


def _has_hidden_state(tree: ast.Module) -> bool:
    """Private attributes reach anywhere, and equal sets may pop different items."""
    nodes = list(ast.walk(tree))
    has_sets = "set" in mentioned_names(tree) or any(isinstance(it, ast.Set | ast.SetComp) for it in nodes)
    attributes = {node.attr for node in nodes if isinstance(node, ast.Attribute)}
    return any(name.startswith("__") for name in attributes) or (has_sets and "pop" in attributes)


class _Watcher(ast.NodeTransformer):
    def __init__(self, growth: int) -> None:
        self._growth, self.count = growth, 0

    def visit_While(self, loop: ast.While) -> ast.AST | list[ast.stmt]:
        nodes = [node for part in (loop.test, *loop.body) for node in ast.walk(part)]
        self.generic_visit(loop)
        if any(isinstance(node, _SUSPENDS + _UNSEEN) for node in nodes):
            return loop
        uses = Counter(node.id for node in nodes if isinstance(node, ast.Name))
        added = Counter(name for node in nodes for name in _added_to(node))
        tallies = tuple(name for name in added if added[name] == uses[name])
        read = tuple(name for name in uses if name not in tallies)
        self.count += 1
        watch = f"__watch_{self.count}__"
        start, check = parse(
            f"{watch} = __loops__['Watch']({read}, {tallies}, {self._growth})\n"
            f"if {watch}: {watch} = {watch}()"
        )
        for node in (*ast.walk(start), *ast.walk(check)):
            ast.copy_location(node, loop)
        loop.body.insert(0, check)
        return [start, loop]


def _added_to(node: ast.AST) -> list[str]:
    """A name, once for each time that this statement mentions it only to add to it."""
    match node:
        case ast.AugAssign(ast.Name(name), operator) if isinstance(operator, _ADDS):
            return [name]
        case ast.Expr(ast.Call(ast.Attribute(ast.Name(name), "append" | "extend"))):
            return [name]
        case ast.Assign([ast.Name(name)], ast.BinOp(left, ast.Add(), right)):
            return [name, name] if any(getattr(it, "id", None) == name for it in (left, right)) else []
    return []
