"""What a module binds at its top level and in its classes, in a form that two versions can be compared by."""

import ast
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from difflib import SequenceMatcher
from functools import cached_property

from behavsel_cli.source.syntax import FunctionNode, is_main_guard, last_name, parse_module

LOOSE_CODE = "<module>"  # Stands for the statements that bind nothing.
SCRIPT = "__main__"
_BLOCKS = ("body", "handlers", "cases", "orelse", "finalbody")


@dataclass(eq=False)
class Binding:
    """A name, such as `RATE` or `Cart.add`, with all the statements that make it what it is."""

    name: str
    nodes: list[ast.AST] = field(default_factory=list)

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2]

    @cached_property
    def functions(self) -> list[FunctionNode]:
        return [node for node in self.nodes if isinstance(node, FunctionNode)]

    @property
    def is_import(self) -> bool:
        return any(isinstance(node, ast.Import | ast.ImportFrom) for node in self.nodes)

    @property
    def is_class(self) -> bool:
        return any(isinstance(node, ast.ClassDef) for node in self.nodes)

    @property
    def inherits(self) -> bool:
        return any(isinstance(node, ast.ClassDef) and node.bases for node in self.nodes)

    @cached_property
    def shape(self) -> list[str]:
        return list(map(ast.dump, self.nodes))

    @property
    def signature(self) -> list[str]:
        return [ast.dump(node.args) for node in self.functions]

    @cached_property
    def _parts(self) -> list[ast.AST]:
        return [part for node in self.nodes for part in ast.walk(node)]

    @cached_property
    def names(self) -> set[str]:
        """Those that it looks up in its own module."""
        return {part.id for part in self._parts if isinstance(part, ast.Name)}

    @cached_property
    def members(self) -> set[str]:
        """What it may take from any module, class or folder: attributes, imported names and strings."""
        found = {part.attr for part in self._parts if isinstance(part, ast.Attribute)}
        found |= {part.name.rpartition(".")[2] for part in self._parts if isinstance(part, ast.alias)}
        texts = (it.value for it in self._parts if isinstance(it, ast.Constant) and type(it.value) is str)
        return found | {text.rpartition("/")[2] for text in texts}

    @property
    def fields(self) -> set[str]:
        """The attributes of `self` that it sets or changes in place."""
        return {it[1] for part in self._parts if (it := _written_path(part))[:1] == ["self"] and it[1:]}

    def changed_statements(self, before: "Binding | None") -> list[range]:
        """For each, the lines that run only after it: from its own to the end of its block."""
        old, new = (list(_statements(it.functions)) if it else [] for it in (before, self))
        matcher = SequenceMatcher(None, [it for it, _ in old], [it for it, _ in new], autojunk=False)
        stretches = (new[start:stop] for tag, _, _, start, stop in matcher.get_opcodes() if tag != "equal")
        return [lines for stretch in stretches for _, lines in stretch]


def bindings_in(source: str) -> dict[str, Binding]:
    """Raises SyntaxError."""
    found: dict[str, Binding] = {}
    for name, nodes in _bound(_Bare().visit(parse_module(source)).body, "", []):
        found.setdefault(name, Binding(name)).nodes.extend(nodes)
    return found


def with_named_result(calls: str, names_args: bool) -> str:
    """The statements, a line each. The last one's value becomes `result`, and its arguments may be `args`."""
    *earlier, last = parse_module(calls).body
    lines, value = list(map(ast.unparse, earlier)), getattr(last, "value", None)
    if names_args and isinstance(value, ast.Call):
        lines.append(f"args = {ast.unparse(ast.List(value.args))}")
        value.args = [ast.Starred(ast.Name("args"))]
    return "\n".join([*lines, f"result = {ast.unparse(last)}"])


class _Bare(ast.NodeTransformer):
    """Takes out docstrings and annotations, but for a class's own, which may declare its fields."""

    def visit_Expr(self, node: ast.Expr) -> ast.AST | None:
        return None if isinstance(node.value, ast.Constant) else self.generic_visit(node)

    def visit_Pass(self, node: ast.Pass) -> None:
        return None

    def visit_arg(self, node: ast.arg) -> ast.AST:
        return ast.arg(node.arg)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        if node.value is None:
            return ast.copy_location(ast.AnnAssign(node.target, ast.Constant(None), None, 1), node)
        return ast.copy_location(ast.Assign([node.target], node.value), node)

    def generic_visit(self, node: ast.AST) -> ast.AST:
        if isinstance(node, FunctionNode):
            node.returns = None
        return super().generic_visit(node)


def _bound(
    block: Sequence[ast.AST], prefix: str, guards: list[ast.AST]
) -> Iterator[tuple[str, list[ast.AST]]]:
    """`guards` are the heads of the `if` and `try` statements around the block."""
    for node in block:
        match node:
            case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                if "overload" not in map(last_name, node.decorator_list):
                    yield prefix + name, [*guards, node]
            case ast.ClassDef(name):
                members = list(_bound(node.body, f"{prefix}{name}.", []))
                # In a dataclass, a named tuple or an enum, the order of the fields counts.
                order = " ".join(it for it, nodes in members if not isinstance(nodes[-1], FunctionNode))
                is_made = node.decorator_list or node.bases
                yield prefix + name, [*guards, _head(node), ast.Constant(order if is_made else "")]
                yield from members
            case ast.Import(aliases):
                for alias in aliases:
                    yield prefix + (alias.asname or alias.name.partition(".")[0]), [ast.Import([alias])]
            case ast.ImportFrom(module, aliases, level):
                for alias in aliases:
                    yield prefix + (alias.asname or alias.name), [ast.ImportFrom(module, [alias], level)]
            case ast.If() if is_main_guard(node):
                yield SCRIPT, [node]
            case ast.If(test) if last_name(test) == "TYPE_CHECKING":
                yield from _bound(node.orelse, prefix, guards)
            case ast.If() | ast.Try() | ast.ExceptHandler():
                for part in _BLOCKS:
                    inner = [*guards, _head(node), ast.Constant(part)]
                    yield from _bound(getattr(node, part, []), prefix, inner)
            case _:
                written = {path[0] for part in ast.walk(node) if (path := _written_path(part))}
                for name in sorted(written) or [LOOSE_CODE]:
                    yield prefix + name, [*guards, node]


def _head(node: ast.AST) -> ast.AST:
    """A statement without the blocks that it holds."""
    return type(node)(**{name: [] if name in _BLOCKS else it for name, it in ast.iter_fields(node)})


def _written_path(node: ast.AST) -> list[str]:
    """`a` and `b`, for `a.b = 1`, `a.b[0] = 1` and the statement `a.b.append(1)`."""
    match node:
        case ast.Expr(ast.Call(ast.Attribute(target))):
            node = target
        case _ if not isinstance(getattr(node, "ctx", None), ast.Store | ast.Del):
            return []
    path: list[str] = []
    while isinstance(node, ast.Attribute | ast.Subscript):
        path, node = [node.attr, *path] if isinstance(node, ast.Attribute) else path, node.value
    return [node.id, *path] if isinstance(node, ast.Name) else []


def _statements(owners: Sequence[ast.AST]) -> Iterator[tuple[str, range]]:
    for block in (getattr(owner, part, []) for owner in owners for part in _BLOCKS):
        for node in block:
            if isinstance(node, ast.stmt) and not isinstance(node, ast.Global | ast.Nonlocal | ast.AnnAssign):
                yield ast.dump(_head(node)), range(node.lineno, block[-1].end_lineno + 1)
            yield from _statements([node])
