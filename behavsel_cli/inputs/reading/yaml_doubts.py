"""Finds the unquoted words that a person means as values, but that PyYAML writes for strings.

`None`, `nan`, `1e3` and `089` are values unless they stand among strings, where nobody can tell.
"""

import re
from collections import defaultdict
from collections.abc import Hashable, Iterator
from typing import Protocol, Self

import yaml

from behavsel_cli.inputs.reading.yaml_scalars import is_value

_MAY_HAVE_DOUBTS = re.compile(r"None|nan|NaN|inf|Inf|[\d.][eE][-+]?\d|\b0[\do]|[-+]\.\d")
_ARGUMENTS_DEPTH = 1  # The list of inputs comes first.
_RESOLVER = yaml.resolver.Resolver()
_Path = tuple[str | int | None, ...]


class _Tree(Protocol):
    scalar: str | None
    children: list[Self]  # A mapping's keys and values alternate.
    in_braces: bool
    quote: str
    is_doubtful: bool

    @property
    def is_unquoted(self) -> bool: ...

    def items(self) -> object | None: ...


def mark_doubtful_words(document: _Tree, text: str) -> None:
    if not _MAY_HAVE_DOUBTS.search(text):
        return
    peers: defaultdict[Hashable, list[_Tree]] = defaultdict(list)
    for node, groups in _scalars(document, [()] * 3, 0):
        for group in enumerate(groups):
            peers[group].append(node)
    for nodes in peers.values():
        kinds = [_kind(node) for node in nodes]
        if "text" in kinds and "number" not in kinds:
            for node, kind in zip(nodes, kinds, strict=True):
                node.is_doubtful |= kind == "doubtful"


def _scalars(node: _Tree, paths: list[_Path], depth: int) -> Iterator[tuple[_Tree, list[_Path]]]:
    """Each with three groups that it belongs to: its argument, its column, and its list."""
    if node.scalar is not None:
        yield node, paths
    elif node.items() is None:
        for key, value in zip(node.children[::2], node.children[1::2], strict=True):
            yield from _scalars(key, [(*path, "<key>") for path in paths], depth)
            yield from _scalars(value, [(*path, key.scalar) for path in paths], depth)
    else:
        argument, column, row = paths
        is_arguments = depth == _ARGUMENTS_DEPTH
        for at, item in enumerate(node.children):
            inner = [
                (*argument, at if is_arguments else None),
                (*column, at if is_arguments or (depth and item.scalar is not None) else None),
                # People put arguments of all types in brackets. PyYAML writes every list with dashes.
                (*row, id(node), at if is_arguments and node.in_braces else None),
            ]
            yield from _scalars(item, inner, depth + 1)


def _kind(node: _Tree) -> str:
    """Text counts only if PyYAML would write it so. Whoever quotes `"abc"` means `None` as a value."""
    word = node.scalar or ""
    tag = _RESOLVER.resolve(yaml.ScalarNode, word, (True, False))
    if not node.is_unquoted:
        return "text" if node.quote == "'" and not tag.endswith(":str") else "quoted"
    if not is_value(word):
        return "text"
    if tag.endswith(":str"):
        return "doubtful"
    return "null" if tag.endswith(":null") else "number"
