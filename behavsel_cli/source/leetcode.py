"""What LeetCode gives a `class Solution`: imports, and the nodes of linked lists and trees."""

import ast
import re
from collections import defaultdict
from collections.abc import Collection
from functools import cache
from importlib import import_module

from behavsel_cli.source.names import missing_names
from behavsel_cli.source.syntax import FunctionNode, parse

# LeetCode imports each of these, and every name in it. Of two with one name, the first here has it.
_MODULES = (
    *("collections", "typing", "math", "heapq", "bisect", "itertools", "functools", "operator", "string"),
    *("re", "sys", "copy", "random", "json", "io", "datetime", "statistics"),
)
_SORTED_CONTAINERS = ("SortedList", "SortedSet", "SortedDict")
_NODES = {
    "ListNode": "class ListNode:\n    def __init__(self, val=0, next=None):\n"
    "        self.val = val\n        self.next = next",
    "TreeNode": "class TreeNode:\n    def __init__(self, val=0, left=None, right=None):\n"
    "        self.val = val\n        self.left = left\n        self.right = right",
}
_SOLUTION = re.compile(r"^class Solution\b", re.MULTILINE)
_NODE = re.compile("|".join(_NODES))
_DOCUMENTED_TYPE = re.compile(r":(?:type +(\w+)|rtype): *(.*)")

Shape = tuple[str, int] | None  # A kind of node, and how many lists lie around it.


def is_solution_class(source: str) -> bool:
    return "class Solution" in source and bool(_SOLUTION.search(source))


def lent_lines(source: str, provided: Collection[str]) -> tuple[list[str], list[str]]:
    """The names that the source takes for granted, besides those `provided`, and lines that supply them."""
    statements = parse(source)
    missing = missing_names(statements).difference(provided)
    nodes = [node for statement in statements for node in ast.walk(statement)]
    for node in nodes:
        match node:
            case ast.ImportFrom(module, [ast.alias("*")]) if module in _MODULES:
                missing -= _public_names(module)
    called = {it.func.id for it in nodes if isinstance(it, ast.Call) and isinstance(it.func, ast.Name)}
    modules = sorted(missing.intersection(_MODULES) - called)
    classes = sorted(missing.intersection(_NODES))
    members = defaultdict(list)
    for name in sorted(missing.difference(modules, classes)):
        if home := _home_of(name):
            members[home].append(name)
    lines = [f"import {module}" for module in modules]
    lines += [f"from {module} import {', '.join(names)}" for module, names in sorted(members.items())]
    lines += [line for name in classes for line in ["", "", *_NODES[name].split("\n")]]
    return sorted([*modules, *classes, *(name for names in members.values() for name in names)]), lines


def mentions_nodes(source: str) -> bool:
    return any(name in source for name in _NODES)


def node_shapes(function: FunctionNode, parameters: Collection[str]) -> tuple[tuple[Shape, ...], Shape]:
    """Of each parameter and of the result, by annotation or by the docstring's `:type`."""
    types = dict(_DOCUMENTED_TYPE.findall(ast.get_docstring(function) or ""))
    types |= {it.arg: ast.unparse(it.annotation) for it in function.args.args if it.annotation}
    result = ast.unparse(function.returns) if function.returns else types.get("", "")
    return tuple(_shape(types.get(name, "")) for name in parameters), _shape(result)


def _shape(annotation: str) -> Shape:
    node = _NODE.search(annotation)
    return (node[0], annotation[: node.start()].lower().count("list[")) if node else None


def _home_of(name: str) -> str | None:
    if name in _SORTED_CONTAINERS:
        return "sortedcontainers"
    return next((module for module in _MODULES if name in _public_names(module)), None)


@cache
def _public_names(name: str) -> frozenset[str]:
    module = import_module(name)
    return frozenset(getattr(module, "__all__", None) or (it for it in vars(module) if it[0] != "_"))
