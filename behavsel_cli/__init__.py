"""Pick among programs by what they do."""

import sys
from importlib import import_module

TYPE_CHECKING = False  # Importing `typing` would slow every start of the command.
if TYPE_CHECKING:
    from behavsel_cli.api.behavsel import Behavsel
    from behavsel_cli.api.callables import cluster, select, signature
    from behavsel_cli.errors import BehavselError, NoIsolationError, UsageError

__all__ = ["Behavsel", "BehavselError", "NoIsolationError", "UsageError", "cluster", "select", "signature"]


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    if name == "Behavsel" and sys.platform == "win32":
        from behavsel_cli import errors

        raise errors.BehavselError(errors.ON_WINDOWS)
    home = "api.behavsel" if name == "Behavsel" else "errors" if name.endswith("Error") else "api.callables"
    return getattr(import_module(f"{__name__}.{home}"), name)
