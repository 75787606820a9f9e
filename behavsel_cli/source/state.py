"""Whether one call of a program could affect the next. When in doubt, it could."""

import ast
from collections.abc import Iterator
from functools import lru_cache
from importlib.util import decode_source
from opcode import opmap
from types import CodeType

from behavsel_cli.model.programs import Program
from behavsel_cli.source.syntax import mentioned_names, parse_module

_PURE_MODULES = frozenset(
    "__future__ bisect cmath collections fractions functools heapq itertools math numpy operator re "  # noqa: SIM905
    "statistics string typing".split()
)
_REACHES_STATE = frozenset(
    "__import__ attrgetter delattr eval exec getattr globals input locals methodcaller open random "  # noqa: SIM905
    "setattr vars".split()
)
_DEFINES = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef, ast.Lambda)
_IMMUTABLE = (ast.Constant, ast.Name, ast.Tuple, ast.UnaryOp, ast.BinOp, ast.BoolOp, ast.Compare, ast.IfExp)

# Without these at its top level, a module holds nothing that can change.
_MAKES_OBJECTS = frozenset(
    number
    for name, number in opmap.items()
    if "CALL" in name or name in ("BUILD_LIST", "BUILD_MAP", "BUILD_SET", "BUILD_CONST_KEY_MAP")
)
_STORES_OUTSIDE = frozenset(
    opmap[name] for name in ("STORE_GLOBAL", "DELETE_GLOBAL", "STORE_ATTR", "DELETE_ATTR")
)


def tree_of(source: str | bytes) -> ast.Module | None:
    try:
        return parse_module(source if isinstance(source, str) else decode_source(source))
    except (SyntaxError, ValueError):
        return None


def module_name(path: str) -> str:
    return path.removesuffix(".py").removesuffix("/__init__").replace("/", ".")


def stateful_helpers(helpers: dict[str, bytes]) -> set[str]:
    return {path for path, content in helpers.items() if may_keep_state(content, set())}


def may_keep_state(source: str | bytes, pure_helpers: set[str]) -> bool:
    """`pure_helpers` are the names of the helper modules that keep none."""
    tree = tree_of(source)
    return tree is None or _may_keep_state(tree, pure_helpers)


def _may_keep_state(tree: ast.Module, pure_helpers: set[str]) -> bool:
    pure = _PURE_MODULES | pure_helpers
    return not all(map(_defines_only_constants, tree.body)) or any(
        _reaches_state(node, pure) for node in ast.walk(tree)
    )


@lru_cache(maxsize=8)  # Each run asks again, and a project's module is slow to parse.
def carries_state(program: Program) -> bool:
    """Whether it plainly has a place for state of its own. Most programs are cleared without parsing."""
    code = program.code
    if code is None or (_MAKES_OBJECTS.isdisjoint(code.co_code[::2]) and not _looks_outside(code)):
        return False
    tree = tree_of(program.source)
    if tree is None:
        return True
    definitions = [it for it in tree.body if any(isinstance(node, _DEFINES) for node in ast.walk(it))]
    used = {name for inner in _inner(code) for name in inner.co_names}
    for node in (node for statement in definitions for node in ast.walk(statement)):
        if isinstance(node, ast.FunctionDef | ast.AsyncFunctionDef | ast.ClassDef):
            used.add(node.name)
        elif isinstance(node, ast.arguments):
            used.update(mentioned_names(node))  # In defaults.
    # A demo's own variables are out of the functions' reach.
    tree.body = [it for it in tree.body if it in definitions or not _is_demo(it, used)]
    return _may_keep_state(tree, set())


def _is_demo(statement: ast.stmt, used: set[str]) -> bool:
    return not isinstance(statement, ast.Import | ast.ImportFrom) and not any(
        isinstance(getattr(node, "ctx", None), ast.Store)
        and (not isinstance(node, ast.Name) or node.id in used)
        for node in ast.walk(statement)
    )


def _inner(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if type(constant) is CodeType:
            yield constant
            yield from _inner(constant)


def _looks_outside(code: CodeType) -> bool:
    return any(
        not (_STORES_OUTSIDE.isdisjoint(it.co_code[::2]) and _REACHES_STATE.isdisjoint(it.co_names))
        for it in (code, *_inner(code))
    )


def never_runs(statement: ast.stmt) -> bool:
    """A docstring, or the block for running the file as a script."""
    match statement:
        case ast.Expr(ast.Constant()):
            return True
        case ast.If(ast.Compare(ast.Name("__name__"), [ast.Eq()], [ast.Constant("__main__")]), orelse=[]):
            return True
    return False


def _defines_only_constants(statement: ast.stmt) -> bool:
    match statement:
        case ast.Import() | ast.ImportFrom():
            return True
        case ast.FunctionDef(args=arguments, decorator_list=[]):
            return all(map(_is_immutable, filter(None, [*arguments.defaults, *arguments.kw_defaults])))
        case ast.Assign(value=value) | ast.AnnAssign(value=ast.expr() as value):
            return _is_immutable(value)
    return never_runs(statement)


def _is_immutable(value: ast.expr) -> bool:
    return all(isinstance(node, _IMMUTABLE) for node in ast.walk(value) if isinstance(node, ast.expr))


def _reaches_state(node: ast.AST, pure: frozenset[str]) -> bool:
    match node:
        case ast.Global() | ast.Attribute(ctx=ast.Store() | ast.Del()):
            return True
        case ast.Name(name):
            return name in _REACHES_STATE
        case ast.Attribute(attr=name):
            return name in _REACHES_STATE or name.startswith("__")
        case ast.Import(aliases):
            return any(alias.name not in pure for alias in aliases)
        case ast.ImportFrom(module, aliases):
            return module not in pure or any(alias.name in _REACHES_STATE for alias in aliases)
    return False
