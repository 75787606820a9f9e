"""What the source of a sketch tells about running it."""

import ast

from behavsel_cli.features.synth.records import Sketch
from behavsel_cli.source.state import may_keep_state, module_name, tree_of


def depth_of(tree: ast.AST) -> int:
    depth, level = 0, [tree]
    while level:
        depth, level = depth + 1, [child for node in level for child in ast.iter_child_nodes(node)]
    return depth


def sketch_may_keep_state(sketch: Sketch, pure_helpers: set[str]) -> bool:
    modules = set(map(module_name, pure_helpers))
    return any(may_keep_state(sketch.joined(texts), modules) for texts in sketch.single_changes())


def is_read_on_loading(source: str, name: str) -> bool:
    """Whether `name` appears outside the bodies of the top-level functions."""
    tree = tree_of(source)
    if tree is None:
        return True
    for statement in tree.body:
        if isinstance(statement, ast.FunctionDef):
            statement.body = []
    return any(isinstance(node, ast.Name) and node.id == name for node in ast.walk(tree))
