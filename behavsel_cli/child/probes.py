"""Calls each `probe_*` function of a driver on the program's module."""

from __future__ import annotations

import sys

from .encode import to_json
from .functions import FunctionCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class ProbeCaller(FunctionCaller):
    def prepare(self, prelude: str, driver: str) -> str:
        """Loads the driver, and lists its probes with the settings that each carries as attributes."""
        self.driver = sys.modules["driver"] = type(sys)("driver")
        self.driver.__file__ = "driver.py"
        self.run_own_file("driver", driver, self.driver)
        super().prepare(prelude, driver)
        probes = []
        for name, probe in vars(self.driver).items():
            if name.startswith("probe_") and callable(probe):
                settings = {
                    key: getattr(probe, key) for key in ("timeout", "rtol", "atol") if hasattr(probe, key)
                }
                if not all(isinstance(value, (int, float)) and value >= 0 for value in settings.values()):
                    raise ValueError(f"the timeout, rtol and atol of {name} must be numbers from 0 up")
                probes.append([name, *(settings.get(key) for key in ("timeout", "rtol", "atol"))])
        return to_json(probes)

    def find_entry(self) -> Callable[..., Any]:
        return lambda name: getattr(self.driver, name)(self.module)
