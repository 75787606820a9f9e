"""Tells a program's definitions from the lines that only try them out."""

import ast
import re
from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace

from behavsel_cli.model.programs import Program
from behavsel_cli.source.definitions import is_demo_name
from behavsel_cli.source.names import Definition, Import, bound_names, changed_names, line_range, read_names
from behavsel_cli.source.syntax import FunctionNode, compiles, is_main_guard, last_name, parse

_FIRST_DEFINITION = re.compile(r"^(?:(?:async +)?def |class |\w+ *= *lambda)", re.MULTILINE)
_OTHER_STATEMENT = re.compile(r"""^(?![\s#@)\]}'"]|(?:async +)?def |class ).""", re.MULTILINE)
_STATEMENT_START = re.compile(r"(?!(?:else|elif|except|finally)\b)[^\s)\]}]")
_SETTING = re.compile(r"set\w*|seed|stack_size")  # As `sys.setrecursionlimit`.
_MOST_CUTS = 20  # Each costs a compilation.


def may_have_demo(source: str) -> bool:
    """Whether anything follows the first definition. Far quicker than parsing."""
    first = _FIRST_DEFINITION.search(source)
    return bool(first and _OTHER_STATEMENT.search(source, first.end()))


def is_definition(statement: ast.stmt) -> bool:
    """Of something other than a test or a `main`."""
    match statement:
        case ast.Assign(value=ast.Lambda()):
            return True
    return isinstance(statement, Definition) and not is_demo_name(statement.name)


def needed_by(
    roots: Iterable[ast.stmt], statements: list[ast.stmt], names: Iterable[str] = ()
) -> set[ast.stmt]:
    """The roots, and those of the statements that prepare what they read or the `names`."""
    modules = bound_names(it for it in statements if isinstance(it, Import))
    functions = {it.name: it for it in statements if isinstance(it, FunctionNode)}
    prepares = {it: _prepared(it, modules, functions) for it in statements}
    kept, wanted = set(roots), set(names)
    fresh = kept | set(filter(_is_setting, statements))
    while True:
        kept |= fresh
        wanted |= read_names(fresh)
        fresh = {it for it in statements if it not in kept and not wanted.isdisjoint(prepares[it])}
        if not fresh:
            return kept


def without_demo(program: Program, entry: str | None) -> tuple[Program, tuple[int, ...]]:
    """The program less what its definitions don't need, and the lines of its file that this leaves out."""
    lines = program.source.split("\n")
    end = len(lines) if program.code else _whole_part(program, entry)
    left_out = set(range(end + 1, len(lines) + 1))
    with suppress(SyntaxError):
        left_out |= _demo_lines(parse("\n".join(lines[:end])), entry)
    left_out.difference_update(at for at, line in enumerate(program.lines, 1) if not line)
    written = sorted(program.line_in_file(at) for at in left_out if lines[at - 1].strip())
    kept = [at for at in range(1, len(lines) + 1) if at not in left_out]
    demo = "\n".join(lines[at - 1] for at in sorted(left_out))
    return (replace(program.with_lines(kept), demo=demo), tuple(written)) if written else (program, ())


def _demo_lines(statements: list[ast.stmt], entry: str | None) -> set[int]:
    first = next((at for at, it in enumerate(statements) if is_definition(it)), len(statements))
    roots = [*statements[:first], *filter(is_definition, statements)]
    kept = needed_by(roots, statements, (entry or "").split("."))
    lines = {line for it in statements if it not in kept for line in line_range(it)}
    return lines.difference(*map(line_range, kept))


def _whole_part(program: Program, entry: str | None) -> int:
    """The number of lines before a half-written ending that the entry can do without; else of all lines."""
    lines = program.source.split("\n")
    error = getattr(program.compiled, "lineno", None) or len(lines)
    starts = [at for at, line in enumerate(lines[:error]) if _STATEMENT_START.match(line)]
    name = (entry or "").rpartition(".")[2]
    for end in starts[::-1][:_MOST_CUTS]:
        head = "\n".join(lines[:end])
        if compiles(head):
            defined, lost = (
                set(re.findall(r"\b(?:def|class) +(\w+)", it)) for it in (head, "\n".join(lines[end:]))
            )
            is_whole = name in defined - lost and lost.isdisjoint(read_names(parse(head)))
            return end if is_whole and not lines[end].startswith("return") else len(lines)
    return len(lines)


def _prepared(statement: ast.stmt, modules: set[str], functions: dict[str, FunctionNode]) -> set[str]:
    match statement:
        case _ if is_main_guard(statement):
            return set()
        case ast.Expr(ast.Call(ast.Name(name))) if name in functions and not is_demo_name(name):
            function = functions[name]  # It may fill a table.
            return (changed_names(function.body) & read_names([function])) - modules
    return bound_names([statement]) | (changed_names([statement]) - modules)


def _is_setting(statement: ast.stmt) -> bool:
    match statement:
        case ast.ImportFrom(_, [ast.alias("*")]):
            return True
        case ast.Expr(ast.Call(function, [_])):
            return bool(_SETTING.fullmatch(last_name(function)))
    return False
