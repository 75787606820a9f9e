"""What programs can import: their helpers first, as under `python`, then installed packages."""

from __future__ import annotations

import os
import sys

from .confining.policy import import_path

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import ModuleType

# No file can stand in for these, since an interpreter has them before it looks at any script's folder.
_LOADED_AT_START = "__main__ abc codecs encodings genericpath io os posixpath site stat"


class Imports:
    def __init__(self, helpers: str) -> None:
        names = {name.removesuffix(".py") for name in os.listdir(helpers)}
        self._folder = [helpers] * bool(names)
        self._helpers = names - {*sys.builtin_module_names, *_LOADED_AT_START.split()}
        self._hidden = [_unlist({"child", *self._helpers})]  # Kept alive, since our own code uses them.
        sys.path[:] = self._folder + import_path()
        sys.dont_write_bytecode = True

    def preload(self, modules: list[str]) -> None:
        """The helpers are out of sight meanwhile: one named like a library's module must not run here."""
        loaded_helpers, path = _unlist(self._helpers), sys.path[:]
        sys.path[:] = [entry for entry in path if entry not in self._folder]
        for name in modules:
            try:
                __import__(name)
            except BaseException:
                continue  # The program that asks for it gets the error.
        self._hidden.append(_unlist(self._helpers))
        sys.modules.update(loaded_helpers)
        sys.path[:] = path + [entry for entry in sys.path if entry not in path]


def _unlist(packages: set[str]) -> dict[str, ModuleType]:
    names = [name for name in sys.modules if name.partition(".")[0] in packages] if packages else []
    return {name: sys.modules.pop(name) for name in names}
