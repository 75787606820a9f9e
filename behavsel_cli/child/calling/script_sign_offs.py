"""Tells what a script worked out from what it would have said whatever the data, such as "Done."."""

from __future__ import annotations

import ast
import os
import re

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator
    from typing import Any

_FAREWELL = r"(?i)\b(done|finished|completed?|saved|written|exported|successfully|(good)?bye)\b"
_CLOSING = r"\b(thanks?|end of)\b|[=*-] end\b"
_WORK_DONE = r"\b(processed|analy[sz]ed|scanned|checked|wrote)\b"
_TROUBLE = r"\b(not found|not exist|no such|could not|cannot|unable|failed|missing)\b"
_TIME_TAKEN = (
    r"(?i)\W*(\w+ )?(done|finished|completed?|elapsed|took|runtime|(execution|run|total) time|time taken)\b"
    r"\D*[\d.:e-]+ ?(ms|s|secs?|seconds?)?\W*"
)
_CLOCKS = ("time", "perf_counter", "monotonic", "process_time", "default_timer", "now")
_WRITERS = ("write", "write_text", "write_bytes", "writerow", "imwrite", "dump", "to_sql")
_BRANCHING = ("If", "While", "For", "ExceptHandler", "Match")
_EXITS = ("exit", "quit", "SystemExit")


class SignOffs:
    def __init__(self, tree: ast.Module) -> None:
        self._tree = tree
        self._nodes = list(ast.walk(tree))
        self._chosen_lines = set(_chosen_lines(tree.body))
        self._spelled: dict[int, list[str]] = {}  # By line, the text that a call there is given outright.
        for node in self._nodes:
            if isinstance(node, ast.Expr) and isinstance(node.value, ast.Call):
                texts = [text for argument in node.value.args for text in self._texts(argument)]
                for line in _lines(node):
                    self._spelled.setdefault(line, []).extend(texts)

    def _texts(self, node: ast.AST) -> Iterator[str]:
        if isinstance(node, ast.Constant) and isinstance(node.value, str):
            yield node.value.strip()
        elif isinstance(node, (ast.JoinedStr, ast.BinOp, ast.FormattedValue)):
            for part in ast.iter_child_nodes(node):
                yield from self._texts(part)
        elif isinstance(node, ast.Name):
            for statement in self._tree.body:
                if isinstance(statement, ast.Assign) and self._is_only_store(statement.targets[0], node.id):
                    yield from self._texts(statement.value) if type(statement.value) is ast.Constant else ()

    def _is_only_store(self, target: ast.expr, name: str) -> bool:
        return getattr(target, "id", "") == name and all(
            node is target or type(node.ctx) is not ast.Store
            for node in self._nodes
            if isinstance(node, ast.Name) and node.id == name
        )

    def is_fixed(self, text: str, lines: Iterable[int]) -> bool:
        """Whether the calls on these lines spell out every word of the text."""
        spelled = {piece for line in lines for piece in self._spelled.get(line, ())}
        for piece in sorted(spelled, key=len, reverse=True):
            text = text.replace(piece, "")
        return not any(map(str.isalnum, text))

    def is_farewell(self, text: str, lines: list[int], files: Iterable[str]) -> bool:
        """It says that the script has ended, how long it took, or where it has saved something."""
        if names_a_file(text, files) and "\n" not in text.strip():
            return True
        if re.fullmatch(_TIME_TAKEN, text) and any(_called(node) in _CLOCKS for node in self._nodes):
            return True
        return self.is_fixed(text, lines) and bool(re.search(f"{_FAREWELL}|{_CLOSING}", text))

    def is_remark(self, text: str, lines: list[int]) -> bool:
        """Words that the data had no say in."""
        if any(map(str.isdigit, text)) or not self.is_fixed(text, lines):
            return False
        return self._chosen_lines.isdisjoint(lines) or not any(map(str.isalnum, text))

    def works_nothing_out(self) -> bool:
        """Only then can fixed words be all that the script has to say."""
        own = {node.name for node in self._nodes if isinstance(node, ast.FunctionDef)}
        called = {_called(node) for node in self._nodes} - own
        return called <= {"", "print", "write"} and not any(isinstance(it, ast.BinOp) for it in self._nodes)

    def is_status(self, value: Any) -> bool:
        """Whether the last statement's value says only that a call went well."""
        name = _called(getattr(self._tree.body[-1], "value", None))
        own = [node for node in self._nodes if isinstance(node, ast.FunctionDef) and node.name == name]
        if not own:
            return name in _WRITERS
        returns = [node.value for node in ast.walk(own[-1]) if isinstance(node, ast.Return) and node.value]
        literals = {node.value for node in returns if isinstance(node, ast.Constant)}
        only_literals = all(isinstance(node, ast.Constant) for node in returns)
        if type(value) is int:
            return value == 0 and (only_literals or name == "main")
        return type(value) in (bool, str) and only_literals and (len(literals) == 1 or name == "main")


def opens_with_farewell(text: str) -> bool:
    """A lone "done" that the data chose is a result, and no farewell."""
    words = text.split()
    return len(words) > 2 and bool(re.search(f"{_FAREWELL}|{_WORK_DONE}", " ".join(words[:2])))


def reports_failure(text: str, handled: BaseException | None) -> bool:
    """Scripts that catch an error and print it have failed, and don't agree on a result."""
    if handled is None:
        return bool(re.match(rf"(?i)\W*(error|fatal)\b.*{_TROUBLE}", text))
    return bool(re.search(rf"(?i)error|exception|please|went wrong|{_TROUBLE}", text)) or text.endswith(
        str(handled) or "\n"
    )


def names_a_file(text: str, files: Iterable[str]) -> bool:
    return any(re.search(rf"(?<![\w.]){re.escape(os.path.basename(path))}\b", text) for path in files)


def _called(node: Any) -> str:
    function = node.func if isinstance(node, ast.Call) else None
    return str(getattr(function, "id", "") or getattr(function, "attr", ""))


def _lines(node: Any) -> range:
    return range(node.lineno, node.end_lineno + 1)


def _chosen_lines(body: list[Any]) -> Iterator[int]:
    """The lines that run only if the data has it so: in a branch, or after one that may leave."""
    may_have_left = False
    for node in body:
        branches = type(node).__name__ in _BRANCHING and "__name__" not in _names(getattr(node, "test", None))
        if branches or may_have_left:
            yield from _lines(node)
        else:
            for part in ("body", "handlers", "orelse", "finalbody"):
                yield from _chosen_lines(getattr(node, part, []))
        if branches and any(isinstance(it, ast.Return) or _called(it) in _EXITS for it in ast.walk(node)):
            may_have_left = True


def _names(node: ast.AST | None) -> list[str]:
    return [it.id for it in ast.walk(node) if isinstance(it, ast.Name)] if node else []
