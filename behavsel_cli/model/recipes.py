"""Arguments that are not literals. They are held as recipes, and built only in a program's process."""

import marshal
import re
from typing import Any

from behavsel_cli.child.encoding.encode import to_json
from behavsel_cli.child.recipes.recipe import PROGRAM_MODULE, Reader
from behavsel_cli.child.recipes.writing import UncopyableError, Writer
from behavsel_cli.model.limits import ReadError

_MODULE = re.compile(r'{"(?:call|name)":\["([\w.]+):')


def modules_in(recipes: str) -> frozenset[str]:
    """The libraries that recipes name, given their JSON."""
    return frozenset(_MODULE.findall(recipes)) - {PROGRAM_MODULE, "builtins"}


def as_recipes(value: Any) -> Any:
    """A value of this process's own, with all that is not a literal turned into recipes."""
    return Reader().read(_written(value, keeps_sharing=True))


def packed_recipes(args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[bytes, frozenset[str]]:
    # A maker may use one list twice, and means two lists. What is really shared has a recipe that says so.
    wire = _written([args, kwargs], keeps_sharing=False)
    return marshal.dumps(wire, 2), modules_in(to_json(wire))


def _written(value: Any, keeps_sharing: bool) -> Any:
    def of_object(it: Any) -> Any:
        from behavsel_cli.child.recipes.objects import Objects

        return Objects(_is_callers_own)(it)

    try:
        return Writer(of_object, keeps_sharing).write(value)
    except UncopyableError as error:
        raise ReadError(f"{error} can't be copied into the sandbox") from None


def _is_callers_own(module: str) -> bool:
    """Only installed packages can be imported in the sandbox."""
    import sys

    file = getattr(sys.modules.get(module), "__file__", None) or ""
    return module.partition(".")[0] not in sys.stdlib_module_names and "-packages" not in file
