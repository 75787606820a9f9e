"""Parses Python without running it."""

import ast
from collections.abc import Iterator

from behavsel_cli.model.compiling import compile_quietly
from behavsel_cli.model.limits import LARGEST_SOURCE, MEGABYTE

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def parse_module(text: str) -> ast.Module:
    """Every way of failing is a SyntaxError."""
    if len(text) > LARGEST_SOURCE:
        raise SyntaxError(f"longer than the limit of {LARGEST_SOURCE // MEGABYTE} MB of Python")
    module: ast.Module = compile_quietly(text, ast.PyCF_ONLY_AST)
    return module


def parse(text: str) -> list[ast.stmt]:
    return parse_module(text).body


def parse_expression(text: str) -> ast.expr:
    match parse(text.strip()):
        case [ast.Expr(expression)]:
            return expression
    raise SyntaxError("one expression is needed")


def compiles(text: str) -> bool:
    """Stricter than parsing, which lets a `return` stand outside a function."""
    try:
        compile_quietly(text)
    except SyntaxError:
        return False
    return True


def last_name(node: ast.AST) -> str:
    """`c` for both `c` and `a.b.c`; empty for anything else."""
    if isinstance(node, ast.Name):
        return node.id
    return node.attr if isinstance(node, ast.Attribute) else ""


def decorator_names(node: FunctionNode | ast.ClassDef) -> list[str]:
    return [last_name(item.func if isinstance(item, ast.Call) else item) for item in node.decorator_list]


def mentioned_names(node: ast.AST) -> Iterator[str]:
    return filter(None, map(last_name, ast.walk(node)))


def is_main_guard(node: ast.AST) -> bool:
    match node:
        case ast.If(test=ast.Compare(ops=[ast.Eq()]) as test):
            return "__name__" in mentioned_names(test)
    return False
