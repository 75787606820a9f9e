"""Calls each `probe_*` function of a driver on the program's module."""

from __future__ import annotations

import ast
import sys
from inspect import signature

from ..encoding.encode import to_json
from ..protocol import PROGRAM_FILE
from .caller import frames_of, message_of
from .function import FunctionCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_DRIVER = "driver"
_SETTINGS = ("timeout", "rtol", "atol")
_DATA_ADVICE = (
    ". The sandbox hides your files: keep data in a folder of its own, give --data FOLDER, "
    "and open it as FOLDER/NAME."
)


class ProbeCaller(FunctionCaller):
    def prepare(self, prelude: str, own_source: str) -> str:
        """Loads the driver, and lists its probes with the settings that each carries as attributes."""
        # Dataclasses and pickle need it listed, but a program's `import driver` must not find it.
        self.driver = sys.modules["__driver__"] = type(sys)("__driver__")
        self.driver.__file__ = "driver.py"
        self.run_own_file(_DRIVER, own_source, self.driver)
        self.asserts = _asserts_by_line(own_source)
        super().prepare(prelude, own_source)
        probes = [
            [name, *_settings_of(name, probe)]
            for name, probe in vars(self.driver).items()
            if name.startswith("probe_") and callable(probe)
        ]
        return to_json(probes)

    def find_entry(self) -> Callable[..., Any]:
        return lambda name: getattr(self.driver, name)(self.module)

    def explain(self, error: BaseException) -> str:
        """An error that did not pass through the program has no frames to show, so it names our line."""
        message, frames = message_of(error), frames_of(error, _DRIVER)
        if not frames or frames_of(error, PROGRAM_FILE):
            return message
        message, line = " ".join(message.split()), frames[-1][0]
        if isinstance(error, (FileNotFoundError, PermissionError)):
            return message.rstrip(".") + _DATA_ADVICE
        if not hasattr(self, "asserts"):
            return message  # The driver is still loading, and that report names the line.
        if isinstance(error, AssertionError) and line in self.asserts:
            return message or f"{self.asserts[line]} (driver line {line})"
        return f"{message} (driver line {line})".lstrip()


def _asserts_by_line(source: str) -> dict[int, str]:
    return {
        line: ast.unparse(node)
        for node in ast.walk(ast.parse(source))
        if isinstance(node, ast.Assert)
        for line in range(node.lineno, (node.end_lineno or node.lineno) + 1)
    }


def _settings_of(name: str, probe: Callable[..., Any]) -> list[float | None]:
    """A fault in the driver is refused here, or it would count against every program."""
    try:
        signature(probe).bind(None)
    except TypeError:
        raise ValueError(f"the driver's {name} must take one argument: the candidate's module") from None
    values = [getattr(probe, key, None) for key in _SETTINGS]
    for key, value in zip(_SETTINGS, values):
        is_number = isinstance(value, (int, float)) and not isinstance(value, bool)
        allowed = is_number and 0 <= value <= sys.float_info.max and (value or key != "timeout")  # type: ignore[operator]
        if value is not None and not allowed:
            least = "above 0" if key == "timeout" else "from 0 up"
            raise ValueError(f"the driver's {name}.{key} is {value!r}, but must be a finite number {least}")
    return [None if value is None else float(value) for value in values]


CALLER = ProbeCaller
