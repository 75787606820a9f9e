"""What a program's classes are made from."""

import ast
from dataclasses import dataclass

from behavsel_cli.model.programs import Program
from behavsel_cli.source.syntax import last_name, parse

_TAKE_COLUMNS = ("groupby", "sort_values", "set_index", "drop_duplicates")


@dataclass(frozen=True)
class Layout:
    fields: dict[str, ast.expr | None]  # Its constructor's parameters, with their annotations.
    members: list[str]  # Of an enum.


def layouts_of(program: Program) -> dict[str, Layout]:
    statements = parse(program.source) if program.code and "class " in program.source else []
    return {it.name: _layout(it) for it in statements if isinstance(it, ast.ClassDef)}


def _layout(node: ast.ClassDef) -> Layout:
    if any(last_name(base).endswith(("Enum", "Flag")) for base in node.bases):
        names = [last_name(it.targets[0]) for it in node.body if isinstance(it, ast.Assign)]
        return Layout({}, [name for name in names if name and not name.startswith("_")])
    for it in node.body:
        if isinstance(it, ast.FunctionDef) and it.name == "__init__":
            return Layout({arg.arg: arg.annotation for arg in it.args.args[1:]}, [])
    annotated = [it for it in node.body if isinstance(it, ast.AnnAssign)]
    return Layout(
        {last_name(it.target): it.annotation for it in annotated if "ClassVar" not in ast.unparse(it)}, []
    )


def subscripted_texts(function: ast.AST) -> list[str]:
    """The `price` of `table["price"]`: likely names of a frame's columns."""
    keys = [
        it.slice
        for it in ast.walk(function)
        if isinstance(it, ast.Subscript) and isinstance(it.ctx, ast.Load)
    ]
    keys += [
        it
        for call in ast.walk(function)
        if isinstance(call, ast.Call) and last_name(call.func) in _TAKE_COLUMNS
        for it in call.args[:1]
    ]
    texts = (it.value for key in keys for it in ast.walk(key) if isinstance(it, ast.Constant))
    return list(dict.fromkeys(it for it in texts if isinstance(it, str)))
