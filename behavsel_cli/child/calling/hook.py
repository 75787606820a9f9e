"""Calls the user's generator, validator or checker."""

from __future__ import annotations

from random import Random

from ..seeds import fix_seeds
from .function import FunctionCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any


class HookCaller(FunctionCaller):
    def find_entry(self) -> Callable[..., Any]:
        hook = super().find_entry()

        def generate(seed: int, size: float) -> Any:
            fix_seeds(seed)  # For a generator that draws from the `random` module, and not from its `rng`.
            return hook(Random(seed), size)

        def judge(*args: Any, **kwargs: Any) -> bool:
            return bool(hook(*args, **kwargs))

        return generate if self.entry == "generate" else judge


CALLER = HookCaller
