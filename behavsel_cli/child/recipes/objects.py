"""Recipes for what is not data: instances, classes and functions. They are built only beside a program."""

from __future__ import annotations

import ast
import copyreg
import inspect
import sys
import textwrap
from dis import get_instructions
from enum import Enum
from functools import partial
from types import CodeType, FunctionType, ModuleType

from .building import resolve
from .recipe import CODE, IN_SLOTS, NAME, OBJECT, Recipe, call
from .writing import UncopyableError

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any


class Objects:
    """`is_local` says which modules a program's process lacks, so that their code must be sent along."""

    def __init__(self, is_local: Callable[[str], bool], is_sandboxed: bool = False) -> None:
        self._is_local, self._is_sandboxed = is_local, is_sandboxed
        self._code: dict[Any, Recipe | None] = {}

    def __call__(self, value: Any) -> Any:
        try:
            return self._recipe(value)
        except (UncopyableError, RecursionError):
            raise
        except Exception:
            raise UncopyableError(f"a {type(value).__name__}") from None

    def _recipe(self, value: Any) -> Any:
        kind = type(value)
        if named := importable(value, self._is_local):
            return named
        if kind is partial:
            return call("functools:partial", value.func, *value.args, **value.keywords)
        if isinstance(value, Enum):
            return call("", kind, value.value)
        if isinstance(value, (type, FunctionType)):
            return self._source(value)
        if isinstance(value, tuple) and hasattr(kind, "_fields"):
            return call("", kind, **value._asdict())  # type: ignore[attr-defined]
        if kind.__module__ == "unittest.mock":
            raise TypeError
        reducer: Any = copyreg.dispatch_table.get(kind)
        maker, args, *rest = reducer(value) if reducer else value.__reduce_ex__(4)
        state, *items = [*rest, None, None, None][:3]
        if (
            maker is vars(copyreg)["__newobj__"]
            and len(args) == 1
            and not any(items)
            and (not hasattr(kind, "__setstate__") or state is getattr(value, "__dict__", ...))
        ):
            own, slots = state if type(state) is tuple else (state, None)
            fields = {**(own or {}), **(slots or {})}
            made = _constructed(kind, fields) if self._is_sandboxed or _only_stores(kind) else None
            return made or Recipe(OBJECT, IN_SLOTS if slots else "", [kind], fields)
        if state is None and not any(items):
            return call("", maker, *args)
        return call("copy:_reconstruct", None, None, maker, args, state, *(it and list(it) for it in items))

    def _source(self, value: Any) -> Recipe:
        """A function or class, with the values that it refers to as they are now."""
        if value in self._code:
            raise UncopyableError(f"{value.__name__}, which refers to code that refers back to it")
        self._code[value] = None
        try:
            source = _lambda_source(value) if value.__name__ == "<lambda>" else _definition(value)
            visible = {**_globals_of(value), **dict(_closure(value))}
            used = dict.fromkeys(it.id for it in ast.walk(ast.parse(source)) if isinstance(it, ast.Name))
            needed = {name: visible[name] for name in used if name in visible and name != value.__name__}
            for name, it in needed.items():
                if isinstance(it, (type, FunctionType)):
                    needed[name] = self._recipe(it)
        finally:
            del self._code[value]
        return Recipe(CODE, value.__name__, [source], needed)


def importable(value: Any, is_local: Callable[[str], bool]) -> Recipe | None:
    """A module, class, function or enum member, by the name that finds it in any process."""
    if isinstance(value, ModuleType):
        module, member = value.__name__, ""
    elif isinstance(value, Enum):
        module, member = type(value).__module__, f"{type(value).__qualname__}.{value.name}"
    elif callable(value):
        owner = getattr(value, "__objclass__", value)
        module = getattr(owner, "__module__", None) or type(value).__module__
        member = getattr(value, "__qualname__", None) or getattr(value, "__name__", "")
    else:
        return None
    try:
        found = module in sys.modules and not is_local(module) and resolve(f"{module}:{member}") == value
    except (AttributeError, ImportError):
        return None
    return Recipe(NAME, f"{module}:{member}") if found is True else None


def _constructed(kind: type, fields: dict[str, Any]) -> Recipe | None:
    """By its constructor, if that gives the same fields. Another version may keep other ones."""
    try:
        given = {
            name: fields[name if name in fields else f"_{name}"]
            for name, it in inspect.signature(kind).parameters.items()
            if name in fields or f"_{name}" in fields or it.default is it.empty
        }
        copy = kind(**given)
        is_alike = all(_same(getattr(copy, name), field) for name, field in fields.items())
    except Exception:
        return None
    return call("", kind, **given) if is_alike else None


def _only_stores(kind: Any) -> bool:
    """Whether a trial call is harmless anywhere: the constructor calls nothing."""
    code = getattr(kind.__init__, "__code__", None)
    if hasattr(kind, "__dataclass_fields__"):
        return not hasattr(kind, "__post_init__")
    return code is not None and not any(
        it.opname.startswith(("CALL", "LOAD_ATTR", "LOAD_GLOBAL")) for it in get_instructions(code)
    )


def _same(one: Any, other: Any) -> bool:
    return one is other or (type(one) is type(other) and (one == other) is True)


def _functions(value: Any) -> list[Any]:
    members = (
        [getattr(it, "__func__", it) for it in vars(value).values()] if isinstance(value, type) else [value]
    )
    return [it for it in members if isinstance(it, FunctionType)]


def _globals_of(value: Any) -> dict[str, Any]:
    return vars(sys.modules[value.__module__]) if isinstance(value, type) else value.__globals__


def _closure(value: Any) -> Iterator[tuple[str, Any]]:
    for function in _functions(value):
        for name, cell in zip(function.__code__.co_freevars, function.__closure__ or ()):
            yield name, cell.cell_contents


def _definition(value: Any) -> str:
    return textwrap.dedent(inspect.getsource(value))


def _lambda_source(function: Any) -> str:
    """Of the lambdas on its line, the one that compiles alike."""
    code = function.__code__
    lines, _ = inspect.findsource(function)

    def traits(it: CodeType) -> Any:
        constants = [traits(each) if isinstance(each, CodeType) else each for each in it.co_consts]
        return it.co_varnames, {*it.co_names, *it.co_freevars}, constants

    found = []
    for node in ast.walk(ast.parse("".join(lines))):
        if isinstance(node, ast.Lambda) and node.lineno == code.co_firstlineno:
            source = ast.unparse(node)
            compiled = [it for it in compile(source, "", "eval").co_consts if isinstance(it, CodeType)][-1]
            if traits(compiled) == traits(code):
                found.append((compiled.co_code != code.co_code, source))
    closest = {source for differs, source in found if differs == min(found)[0]}
    [source] = closest
    return source
