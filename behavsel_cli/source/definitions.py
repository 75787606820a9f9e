"""What a program defines at its top level."""

import ast
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, lru_cache
from inspect import Parameter, Signature

from behavsel_cli.model.programs import Program
from behavsel_cli.source.syntax import FunctionNode, decorator_names, is_main_guard, mentioned_names, parse

WRAPPER_CLASS = "Solution"
_DEMO_NAME = re.compile(r"_?(main|demo|(run_)?tests?)|test_\w*|Test\w*")
_KEEPS_PARAMETERS = {"cache", "lru_cache", "staticmethod", "classmethod"}


def is_demo_name(name: str) -> bool:
    return _DEMO_NAME.fullmatch(name) is not None


@dataclass(frozen=True)
class Function:
    node: FunctionNode | ast.Lambda
    is_method: bool

    @cached_property
    def _decorators(self) -> set[str]:
        return set() if isinstance(self.node, ast.Lambda) else set(decorator_names(self.node))

    @property
    def may_take_anything(self) -> bool:
        """A decorator can change the parameters."""
        return not self._decorators <= _KEEPS_PARAMETERS

    @cached_property
    def mentions(self) -> set[str]:
        return set(mentioned_names(self.node))

    @cached_property
    def signature(self) -> Signature:
        """As its caller sees it, without `self`."""
        spec = self.node.args
        positional = [*spec.posonlyargs, *spec.args]
        required = len(positional) - len(spec.defaults)
        parameters = [
            Parameter(
                item.arg,
                Parameter.POSITIONAL_ONLY if item in spec.posonlyargs else Parameter.POSITIONAL_OR_KEYWORD,
                default=Parameter.empty if position < required else ...,
            )
            for position, item in enumerate(positional)
        ][self.is_method and "staticmethod" not in self._decorators :]
        if spec.vararg:
            parameters.append(Parameter(spec.vararg.arg, Parameter.VAR_POSITIONAL))
        for item, default in zip(spec.kwonlyargs, spec.kw_defaults, strict=True):
            parameters.append(
                Parameter(item.arg, Parameter.KEYWORD_ONLY, default=... if default else Parameter.empty)
            )
        if spec.kwarg:
            parameters.append(Parameter(spec.kwarg.arg, Parameter.VAR_KEYWORD))
        return Signature(parameters)


@dataclass
class Definitions:
    """Methods are named `Class.method`; those of `Solution` also go by their bare names."""

    functions: dict[str, Function] = field(default_factory=dict)
    plain_classes: set[str] = field(default_factory=set)  # No bases, so every method is in sight.
    other_names: set[str] = field(default_factory=set)  # Bound to something that only running would show.
    imported: dict[str, tuple[str, str]] = field(default_factory=dict)  # Each one's module, and name there.

    def may_have(self, entry: str) -> bool:
        owner = entry.rpartition(".")[0] or WRAPPER_CLASS
        return (
            entry in self.functions
            or entry in self.plain_classes
            or not self.other_names.isdisjoint((entry, owner, "*"))
        )

    def add(self, statements: list[ast.stmt], owner: str = "") -> None:
        for statement in _flattened(statements):
            match statement:
                case ast.FunctionDef(name) | ast.AsyncFunctionDef(name):
                    self._bind(owner, name, statement)
                case ast.Assign([ast.Name(name)], ast.Lambda() as function) | ast.AnnAssign(
                    ast.Name(name), _, ast.Lambda() as function
                ):
                    self._bind(owner, name, function)
                case ast.ClassDef(name, bases) if not owner:
                    inherits = any(set(mentioned_names(base)) != {"object"} for base in bases)
                    (self.other_names if inherits else self.plain_classes).add(name)
                    self.add(statement.body, name)
                case ast.Import(aliases) | ast.ImportFrom(_, aliases):
                    for alias in aliases:
                        self._bind(owner, alias.asname or alias.name, None)
                        if isinstance(statement, ast.ImportFrom):
                            module = "." * statement.level + (statement.module or "")
                            self.imported[alias.asname or alias.name] = module, alias.name
                case ast.Assign() | ast.AnnAssign():
                    for node in ast.walk(statement):
                        if isinstance(node, ast.Name) and isinstance(node.ctx, ast.Store):
                            self._bind(owner, node.id, None)

    def _bind(self, owner: str, name: str, node: FunctionNode | ast.Lambda | None) -> None:
        keys = [f"{owner}.{name}" if owner else name]
        if owner == WRAPPER_CLASS and name not in self.functions:
            keys.append(name)
        for key in keys:
            if node:
                self.functions[key] = Function(node, is_method=bool(owner))
            else:
                self.other_names.add(key)


@lru_cache(maxsize=64)
def definitions_of(program: Program) -> Definitions:
    definitions = Definitions()
    if program.code is not None:
        with suppress(SyntaxError, RecursionError):  # A tree can be too deep to walk, yet compile.
            definitions.add(parse(program.source))
    return definitions


def function_named(program: Program, entry: str) -> Function | None:
    """Also one that the program imports from its own files."""
    files, module, name = dict(program.files), "", entry
    for _ in range(len(files)):  # Modules may import each other for ever.
        found = definitions_of(program)
        if name in found.functions or name not in found.imported:
            break
        source, name = found.imported[name]
        module = module.rpartition("/")[0] + source if source.startswith(".") else source
        stem = module.replace(".", "/").strip("/")
        module = next((path for path in (f"{stem}.py", f"{stem}/__init__.py") if path in files), "")
        program = Program(files.get(module, b"").decode("utf-8-sig", "replace"))
    return definitions_of(program).functions.get(name)


def _flattened(statements: list[ast.stmt]) -> Iterator[ast.stmt]:
    """The statements with their `if`, `try` and `with` taken off, but for the `__main__` block."""
    for statement in statements:
        if isinstance(statement, ast.If | ast.Try | ast.With | ast.ExceptHandler):
            if not is_main_guard(statement):
                for part in ("body", "handlers", "orelse", "finalbody"):
                    yield from _flattened(getattr(statement, part, []))
        else:
            yield statement
