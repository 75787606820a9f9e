"""Follows a test file's statements to each of its assertions, without running any."""

import ast
import re
import textwrap
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.claims import RUN_IT, Claim, ClaimReader
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.model.limits import TOO_DEEP, ReadError
from behavsel_cli.source.literals import LiteralReader
from behavsel_cli.source.names import bound_names
from behavsel_cli.source.syntax import (
    FunctionNode,
    decorator_names,
    is_main_guard,
    last_name,
    mentioned_names,
    parse,
)

_LONGEST_GUESS = 40  # Lines; bounds the search for a statement's end in a broken file.
_UNFINISHED = re.compile("never closed|expected an indented block|unterminated triple|unexpected EOF")
_ITEMS_PER_NODE = 4  # What reading one syntax node again, in a loop, takes from the file's allowance.
_RAISING = ("raises", "assertRaises", "assertRaisesRegex")
_DISABLED = {"skip", "xfail", "expectedFailure"}


class SuiteReader:
    def __init__(self, entry: str, trusted: bool) -> None:
        self.inputs: list[Case] = []
        self.skipped = 0
        self.saw_code = False
        self._trusted = trusted
        self._literals = LiteralReader()
        self._claims = ClaimReader(self._literals, entry, {entry.rpartition(".")[2], "candidate"})
        self._place = ""
        self._numbered = True

    def read(self, text: str, place: str, numbered: bool) -> None:
        """Places get the line's number if `numbered`."""
        self._place, self._numbered = place, numbered
        try:
            statements = parse(textwrap.dedent(text) if text[:1].isspace() else text)
        except SyntaxError as error:
            if self._trusted:
                self._refuse(error.lineno or 1, f"it is not valid Python: {error.msg}")
            statements = list(self._salvaged(text.split("\n")))
        self._block(statements)
        self.saw_code |= bool(statements)

    def _salvaged(self, lines: list[str]) -> Iterator[ast.stmt]:
        """The statements that parse alone, from a file with prose, fences or a line cut short."""
        start = 0
        while start < len(lines):
            statements, length = _first_statements(lines[start : start + _LONGEST_GUESS])
            self.skipped += not statements and bool(re.match(r"\s*(self\.)?assert", lines[start]))
            yield from (ast.increment_lineno(statement, start) for statement in statements)
            start += length

    def _block(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            try:
                self._statement(statement)
            except (ReadError, RecursionError) as error:
                self._forget(statement)
                if count := sum(map(_is_assertion, ast.walk(statement))):
                    self._refuse(
                        statement.lineno, str(error) if isinstance(error, ReadError) else TOO_DEEP, count
                    )

    def _statement(self, statement: ast.stmt) -> None:
        match statement:
            case ast.Assert(ast.Constant(True)):
                pass  # HumanEval's tests are padded with these.
            case ast.Assert(test) | ast.Expr(ast.Compare() as test):
                parts = (
                    test.values if isinstance(test, ast.BoolOp) and isinstance(test.op, ast.And) else [test]
                )
                for claim in [self._claims.from_assert(part) for part in parts]:
                    self._add(claim, statement)
            case ast.Expr(ast.Call() as call) if _is_assertion(call):
                self._add(self._claims.from_method(call), statement)
            case ast.With(
                [ast.withitem(ast.Call(function, [exception, *_]))], [ast.Expr(call) | ast.Assign(_, call)]
            ) if last_name(function) in _RAISING:
                self._add(self._claims.raising(call, exception), statement)
            case ast.With([ast.withitem(ast.Call(ast.Attribute(_, "subTest")))], body):
                self._block(body)
            case ast.Try(
                [ast.Expr(call), *rest], [ast.ExceptHandler(ast.expr() as exception)], otherwise
            ) if any(map(_always_fails, [*rest, *otherwise])):
                self._add(self._claims.raising(call, exception), statement)
            case ast.Assign([target], value) | ast.AnnAssign(target, _, ast.expr() as value):
                self._assign(target, value)
            case ast.For(target, source, body, []):
                for _ in self._turns(target, source, body):
                    self._block(body)
            case ast.If(_, body) if is_main_guard(statement):
                self._block(body)
            case ast.FunctionDef() | ast.AsyncFunctionDef() | ast.ClassDef():
                self._definition(statement)
            case ast.ImportFrom(_, names):
                self._claims.aliases.update(
                    n.asname for n in names if n.asname and n.name in self._claims.aliases
                )
            case ast.Expr(ast.Call(ast.Name("print"))):
                pass
            case _:
                raise ReadError(
                    f"it depends on code that would have to run; write a plain assert, or {RUN_IT}"
                )

    def _definition(self, node: FunctionNode | ast.ClassDef) -> None:
        if node.name in self._claims.aliases or _DISABLED.intersection(decorator_names(node)):
            return  # Asserts inside the function under test are not examples.
        with self._scope():
            if not isinstance(node, ast.ClassDef):
                self._unbind(item.arg for item in ast.walk(node.args) if isinstance(item, ast.arg))
            self._parametrized(node, node.decorator_list)

    def _parametrized(self, node: FunctionNode | ast.ClassDef, decorators: list[ast.expr]) -> None:
        match decorators:
            case []:
                self._block(node.body)
            case [ast.Call(ast.Attribute(_, "parametrize"), [names, cases, *_]), *rest]:
                words = re.findall(r"\w+", str(self._literals.value(names)))
                targets: list[ast.expr] = [ast.Name(word) for word in words]
                for _ in self._turns(targets[0] if len(words) == 1 else ast.Tuple(targets), cases, node.body):
                    self._parametrized(node, rest)
            case [_, *rest]:
                self._parametrized(node, rest)

    def _turns(self, target: ast.expr, source: ast.expr, body: list[ast.stmt]) -> Iterator[None]:
        """Binds the target to each of the source's items in turn."""
        items = self._literals.items(source)
        nodes = sum(1 for statement in body for _ in ast.walk(statement))
        self._literals.allowance.spend(len(items) * nodes * _ITEMS_PER_NODE)
        for item in items:
            self._bind(target, item)
            yield

    def _assign(self, target: ast.expr, value: ast.expr) -> None:
        if isinstance(target, ast.Name) and self._claims.is_call(value):
            arguments = self._claims.arguments(value)
            self._unbind([target.id])
            self._claims.results[target.id] = arguments
        else:
            self._bind(target, self._literals.value(value))

    def _bind(self, target: ast.expr, value: Any) -> None:
        match target:
            case ast.Name(name):
                self._unbind([name])
                self._literals.variables[name] = value
            case ast.Tuple(parts) | ast.List(parts) if isinstance(value, list | tuple) and len(value) == len(
                parts
            ):
                for part, item in zip(parts, value, strict=True):
                    self._bind(part, item)
            case _:
                raise ReadError("the names don't match the values")

    def _unbind(self, names: Iterable[str]) -> None:
        for name in names:
            self._literals.variables.pop(name, None)
            self._claims.results.pop(name, None)
            self._claims.unread.discard(name)

    def _forget(self, statement: ast.stmt) -> None:
        """Code that was not followed may have changed any variable that it mentions."""
        if not isinstance(statement, ast.Assert):
            from_call = self._claims.involves_call(statement)
            self._unbind(mentioned_names(statement))
            if from_call:
                self._claims.unread |= bound_names([statement])

    @contextmanager
    def _scope(self) -> Iterator[None]:
        variables, results = dict(self._literals.variables), dict(self._claims.results)
        try:
            yield
        finally:
            self._literals.variables, self._claims.results = variables, results

    def _add(self, claim: Claim, statement: ast.stmt) -> None:
        call, expectation = claim
        place = self._place_of(statement.lineno)
        if self._trusted:
            self.inputs.append(Case(call, examples=(expectation,), place=place))
        else:
            self.inputs.append(Case(call, guesses=(expectation,), origin=Origin.GUESSED, place=place))

    def _refuse(self, line: int, cause: str, count: int = 1) -> None:
        if self._trusted:
            raise UsageError(f"{self._place_of(line)}: can't use this example: {cause}")
        self.skipped += count

    def _place_of(self, line: int) -> str:
        return f"{self._place}:{line}" if self._numbered else self._place


def _first_statements(lines: list[str]) -> tuple[list[ast.stmt], int]:
    """What starts on the first line, and how many lines it takes."""
    for length in range(1, len(lines) + 1):
        try:
            return parse(textwrap.dedent("\n".join(lines[:length]))), length
        except SyntaxError as error:
            if not _UNFINISHED.search(error.msg):
                break
    return [], 1


def _is_assertion(node: ast.AST) -> bool:
    match node:
        case ast.Assert() | ast.Expr(ast.Compare()):
            return True
        case ast.Call(function):
            return last_name(function).startswith("assert") or last_name(function) in _RAISING
    return False


def _always_fails(statement: ast.stmt) -> bool:
    match statement:
        case ast.Assert(ast.Constant(False)) | ast.Raise() | ast.Expr(ast.Call(ast.Attribute(_, "fail"))):
            return True
    return False
