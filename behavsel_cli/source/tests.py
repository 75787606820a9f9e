"""What a file of tests takes from outside itself."""

import ast
import builtins
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass

from behavsel_cli.source.syntax import FunctionNode, last_name, parse_module

_EXPECT_ERRORS = ("raises", "assertRaises", "assertRaisesRegex")
_PYTEST_HOOKS = ("setup_function", "setup_module", "teardown_function", "teardown_module")
CANDIDATE = "candidate"  # The entry's name in tests that are written for any function.


@dataclass(frozen=True)
class Usage:
    # How often each module's member is used. A name that the file never binds has the module "".
    members: Counter[tuple[str, str]]
    modules: set[str]  # Those that it imports. The dots of a relative import are dropped.
    called_methods: Counter[str]
    errors: set[str]  # Names that stand for exceptions.
    checked: str | None  # Given `check(f)`, that name; given only `check` or `candidate`, "".
    needs_pytest: bool


def usage_of(source: str) -> Usage:
    """Raises SyntaxError."""
    tree = parse_module(source)
    nodes = list(_walk(tree))
    imported = dict(pair for node in nodes for pair in _imported(node))
    bound = {*imported, *filter(None, map(_bound_name, nodes)), *dir(builtins), "__file__"}
    members: Counter[tuple[str, str]] = Counter()
    for dotted in imported.values():
        module, _, name = dotted.rpartition(".")
        members[module, name] += bool(module)
    for node in nodes:
        if path := _dotted(node):
            head, *rest = path
            if head in imported or (head not in bound and not rest):
                module, _, name = ".".join([imported.get(head, head), *rest]).rpartition(".")
                members[module, name] += bool(module) or head not in imported
    modules = {it.module or "" for it in nodes if isinstance(it, ast.ImportFrom)}
    modules |= {alias.name for it in nodes if isinstance(it, ast.Import) for alias in it.names}
    calls = [it for it in nodes if isinstance(it, ast.Call)]
    caught = [it.type for it in nodes if isinstance(it, ast.ExceptHandler) and it.type]
    caught += [it.args[0] for it in calls if it.args and last_name(it.func) in _EXPECT_ERRORS]
    return Usage(
        members=+members,
        modules=modules - {""},
        called_methods=Counter(it.func.attr for it in calls if isinstance(it.func, ast.Attribute)),
        errors={last_name(it) for each in caught for it in getattr(each, "elts", [each])},
        checked=_checked(tree.body, nodes),
        needs_pytest="pytest" in modules or any(map(_needs_pytest, tree.body)),
    )


def _walk(tree: ast.AST) -> Iterator[ast.AST]:
    """Constants are left out: they are most of a file of tests."""
    waiting = [tree]
    while waiting:
        yield (node := waiting.pop())
        waiting += [it for it in ast.iter_child_nodes(node) if not isinstance(it, ast.Constant | ast.Load)]


def _imported(node: ast.AST) -> Iterator[tuple[str, str]]:
    """Each name that the statement binds, with the dotted name that it stands for."""
    if isinstance(node, ast.Import):
        for alias in node.names:
            package = alias.name.partition(".")[0]
            yield (alias.asname, alias.name) if alias.asname else (package, package)
    elif isinstance(node, ast.ImportFrom):
        for alias in node.names:
            dotted = f"{node.module}.{alias.name}" if node.module else alias.name
            yield (dotted if alias.name == "*" else alias.asname or alias.name), dotted


def _bound_name(node: ast.AST) -> str | None:
    if isinstance(node, ast.Name):
        return None if isinstance(node.ctx, ast.Load) else node.id
    return node.arg if isinstance(node, ast.arg) else getattr(node, "name", None)


def _dotted(node: ast.AST) -> list[str]:
    if isinstance(node, ast.Attribute):
        return [*path, node.attr] if (path := _dotted(node.value)) else []
    return [node.id] if isinstance(node, ast.Name) else []


def _checked(statements: list[ast.stmt], nodes: list[ast.AST]) -> str | None:
    if not any(getattr(it, "id", None) == CANDIDATE for it in nodes) and not any(
        isinstance(it, FunctionNode) and it.name == "check" for it in statements
    ):
        return None
    for statement in statements:
        match statement:
            case ast.Expr(ast.Call(ast.Name("check"), [ast.Name(name)])) if name != CANDIDATE:
                return name
    return ""


def _needs_pytest(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.ClassDef):
        return statement.name.startswith("Test") and not statement.bases
    if not isinstance(statement, FunctionNode):
        return False
    fixtures = {it.arg for it in statement.args.args[: -len(statement.args.defaults) or None]} - {CANDIDATE}
    takes_fixtures = statement.name.startswith("test") and bool(fixtures) and not statement.decorator_list
    return takes_fixtures or statement.name in _PYTEST_HOOKS
