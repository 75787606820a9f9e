"""Lets a function of linked lists or trees be called with lists, as LeetCode writes them.

It is copied beside the program, which ends by calling `adapt`.
"""

from __future__ import annotations

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LINKS = {"ListNode": ("next",), "TreeNode": ("left", "right")}
_MOST_SHARED = (
    10_000  # A tree may use one subtree twice, but a node that comes again this late is in a cycle.
)


class _Node:
    def __init__(self, val: Any) -> None:
        self.val = val


def adapt(names: dict[str, Any], entry: str, parameters: tuple[Any, ...], result: Any) -> None:
    """Each shape is None, or a kind of node and the number of lists around it."""
    owner, _, name = entry.rpartition(".")
    is_method = bool(owner) or name not in names
    holder = names.get(owner or "Solution") if is_method else __import__("sys").modules[names["__name__"]]
    original = vars(holder).get(name) if holder else None
    if original is None:
        return
    function = getattr(original, "__func__", original)
    skipped = int(is_method and not isinstance(original, staticmethod))
    code = getattr(function, "__code__", None)
    keywords = dict(zip(code.co_varnames[skipped:] if code else (), parameters))

    def call(*args: Any, **kwargs: Any) -> Any:
        before, given = args[: int(is_method)], [*args[int(is_method) :], *kwargs.values()]
        count = len(given) - len(kwargs)
        shapes = [*(parameters + (None,) * count)[:count], *map(keywords.get, kwargs)]
        builder = _Builder(names)
        built = [builder.argument(value, shape) for value, shape in zip(given, shapes)]
        setattr(holder, name, original)  # Its calls to itself pass nodes.
        try:
            value = function(*before[:skipped], *built[:count], **dict(zip(kwargs, built[count:])))
        finally:
            setattr(holder, name, call)
        if builder.given_nodes:
            return value
        if value is None and result is None:  # It works in place.
            for plain, node, shape in zip(given, built, shapes):
                if shape and isinstance(plain, list):
                    plain[:] = _written(node, shape)
        return getattr(value, "val", value) if builder.named_by_value else _written(value, result)

    setattr(holder, name, call)


class _Builder:
    def __init__(self, names: dict[str, Any]) -> None:
        self.names = names
        self.nodes: list[Any] = []
        self.given_nodes = self.named_by_value = False

    def argument(self, value: Any, shape: Any) -> Any:
        if shape is None:
            return value
        kind, depth = shape
        if value is None or hasattr(value, "val"):  # From a test that builds its own, and expects nodes back.
            self.given_nodes = True
            return value
        if not isinstance(value, (list, tuple)):  # A node of an earlier argument, named by its value.
            self.named_by_value = True
            return next((node for node in self.nodes if node.val == value), None)
        if depth:
            return [self.argument(item, (kind, depth - 1)) for item in value]
        return self.linked(value, kind)

    def linked(self, values: Any, kind: str) -> Any:
        """Level by level, with None for a missing child. A linked list is a tree with one child a node."""
        root = _Node(None)
        places = [(root, "val")]
        for (parent, link), value in zip(places, values):
            if value is not None:
                node = self.names.get(kind, _Node)(value)
                setattr(parent, link, node)
                self.nodes.append(node)
                for child in _LINKS[kind]:
                    setattr(node, child, None)
                    places.append((node, child))
        return root.val


def _written(value: Any, shape: Any) -> Any:
    if shape and shape[1] and isinstance(value, list):
        return [_written(item, (shape[0], shape[1] - 1)) for item in value]
    if not hasattr(value, "val"):
        return [] if shape and value is None else value
    links = _LINKS[shape[0] if shape else "TreeNode" if hasattr(value, "left") else "ListNode"]
    values, waiting, seen = [], [value], set()
    for node in waiting:
        values.append(None if node is None else node.val)
        if node is not None:
            if id(node) in seen and len(values) > _MOST_SHARED:
                raise ValueError("the nodes form a cycle")
            seen.add(id(node))
            waiting += [getattr(node, link) for link in links]
    while values and values[-1] is None:
        values.pop()
    return values
