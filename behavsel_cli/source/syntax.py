"""Parses Python without running it."""

import ast
import warnings
from collections.abc import Iterator

from behavsel_cli.model.limits import LARGEST_SOURCE, MEGABYTE

FunctionNode = ast.FunctionDef | ast.AsyncFunctionDef


def parse(text: str) -> list[ast.stmt]:
    """The text's statements. Every way of failing is a SyntaxError."""
    if len(text) > LARGEST_SOURCE:
        raise SyntaxError(f"longer than the limit of {LARGEST_SOURCE // MEGABYTE} MB of Python")
    try:
        with warnings.catch_warnings(action="ignore"):
            return ast.parse(text).body
    except (RecursionError, MemoryError):
        raise SyntaxError("nested too deeply") from None
    except ValueError as error:
        raise SyntaxError(str(error)) from None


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
