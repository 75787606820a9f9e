"""Loads a program that is a module of a project: under its own name, with its package around it."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from importlib.machinery import ModuleSpec
    from types import CodeType, ModuleType
    from typing import Any

# Among a program's files. Its lines are the module's name, the folder to import from, and the module's file.
MANIFEST = ".behavsel-project"


def find_project() -> ProjectImporter | None:
    """Runs in the server, whose path starts with the program's files if it has any."""
    manifest = os.path.join(sys.path[0], MANIFEST)
    if not os.path.exists(manifest):
        return None
    with open(manifest, encoding="utf-8") as lines:
        name, root, file = lines.read().split("\n")
    return ProjectImporter(name, os.path.join(sys.path[0], root), os.path.join(sys.path[0], file))


class ProjectImporter:
    """Goes before every other finder, so that an installed copy of the project is never what is imported."""

    def __init__(self, name: str, root: str, file: str) -> None:
        from importlib import machinery, util

        self._name, self._root, self._file = name, os.path.normpath(root), file
        self._package = name.partition(".")[0]
        self._search, self._spec_of = machinery.PathFinder.find_spec, util.spec_from_file_location
        self._loader = machinery.SourceFileLoader(name, file)
        for loaded in [it for it in sys.modules if it.partition(".")[0] == self._package]:
            del sys.modules[loaded]
        sys.path.insert(0, self._root)

    def load(self, code: CodeType) -> ModuleType:
        vars(self._loader)["get_code"] = lambda _: code
        sys.meta_path.insert(0, self)
        __import__(self._name)
        return sys.modules[self._name]

    def find_spec(self, name: str, path: Any = None, target: Any = None) -> ModuleSpec | None:
        if name == self._name:
            return self._spec_of(name, self._file, loader=self._loader)
        return self._search(name, path or [self._root]) if name.partition(".")[0] == self._package else None
