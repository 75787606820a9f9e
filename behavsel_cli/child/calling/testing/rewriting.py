"""Compiles a test file so that its run can go on past a statement that fails. No line moves."""

from __future__ import annotations

import ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType
    from typing import Any

RUN = "__run__"  # The global through which the file reaches its run.
_DEFINITIONS = (ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef)
_CANNOT_FAIL = (ast.Global, ast.Nonlocal, ast.Pass, ast.Break, ast.Continue)
_RUNNERS = ("unittest.main", "pytest.main", "main")


class CompiledTests:
    def __init__(self, source: bytes, path: str, name: str, aliases: tuple[str, ...]) -> None:
        tree = ast.parse(source, path)
        for statement in tree.body:
            if (
                isinstance(statement, ast.ImportFrom)
                and (statement.module or statement.names[0].name) in aliases
            ):
                if statement.module:
                    statement.level = 0  # The program is in no package.
                else:
                    tree.body[tree.body.index(statement)] = ast.Import(statement.names, **_place(statement))
        defined = {it.name for it in tree.body if isinstance(it, _DEFINITIONS)}
        self.has_check = "check" in defined
        self.functions = [
            it.name for it in tree.body if isinstance(it, _DEFINITIONS) and _is_test_function(it)
        ]
        self.is_script = not (self.functions or self.has_check or any(map(_is_test_class, tree.body)))
        self.asserts: list[str] = []  # The names of the top-level statements that are tests.
        body = []
        for statement in tree.body:
            if self._only_starts_tests(statement, defined):
                continue
            if _asserts(statement) and (self.is_script or not isinstance(statement, ast.If)):
                self.asserts.append(f"{name}:{statement.lineno}")
                body.append(_as_test(_tolerant(statement), self.asserts[-1]))
            else:
                body.append(_tolerant(statement))
        tree.body = body
        self.code: CodeType = compile(tree, path, "exec", dont_inherit=True, optimize=0)

    def _only_starts_tests(self, statement: ast.stmt, defined: set[str]) -> bool:
        if not (isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Call)) or self.is_script:
            return False
        called, args = ast.unparse(statement.value.func), statement.value.args
        if called == "check" and self.has_check:
            self.has_check = [type(it) for it in args] == [ast.Name]  # Anything else is left to the file.
            return self.has_check
        return (called in self.functions and not args) or (called in _RUNNERS and called not in defined)


def _is_test_function(node: ast.AST) -> bool:
    return isinstance(node, (ast.FunctionDef, ast.AsyncFunctionDef)) and node.name.startswith("test")


def _is_test_class(node: ast.AST) -> bool:
    return isinstance(node, ast.ClassDef) and any(map(_is_test_function, node.body))


def _asserts(node: ast.AST) -> bool:
    if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
        called = node.value.func
        return str(getattr(called, "attr", None) or getattr(called, "id", "")).startswith("assert")
    if isinstance(node, (*_DEFINITIONS, ast.expr)):
        return False
    return isinstance(node, ast.Assert) or any(map(_asserts, ast.iter_child_nodes(node)))


def _place(node: Any) -> dict[str, Any]:
    return {"lineno": node.lineno, "col_offset": 0, "end_lineno": node.lineno, "end_col_offset": 0}


def _ask(method: str, argument: Any, at: dict[str, Any]) -> ast.expr:
    function = ast.Attribute(ast.Name(RUN, ast.Load(), **at), method, ast.Load(), **at)
    return ast.Call(function, [ast.Constant(argument, **at)], [], **at)


def _as_test(statement: ast.stmt, name: str) -> ast.stmt:
    at = _place(statement)
    return ast.With([ast.withitem(_ask("testing", name, at))], [statement], **at)


def _tolerant(statement: Any) -> Any:
    """`try: statement`, `except: if not run.tolerates(is_assert): raise`, at every depth."""
    for part in ("body", "orelse", "finalbody"):
        if hasattr(statement, part):
            setattr(statement, part, list(map(_tolerant, getattr(statement, part))))
    for branch in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        branch.body = list(map(_tolerant, branch.body))
    is_text = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
    if is_text or isinstance(statement, (*_CANNOT_FAIL, ast.Import, ast.ImportFrom, ast.Raise, ast.Return)):
        return statement
    at = _place(statement)
    if isinstance(statement, ast.While):
        guard = _ask("may_loop", statement.lineno, at)
        statement.test = ast.BoolOp(ast.And(), [guard, statement.test], **at)
    handler = ast.If(_ask("tolerates", _asserts(statement), at), [ast.Pass(**at)], [ast.Raise(**at)], **at)
    return ast.Try([statement], [ast.ExceptHandler(None, None, [handler], **at)], [], [], **at)
