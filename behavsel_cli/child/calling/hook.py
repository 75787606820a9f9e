"""Calls the user's generator, validator or checker."""

from __future__ import annotations

import linecache
from random import Random

from ..encoding.encode import to_json
from ..protocol import PROGRAM_FILE
from ..recipes.objects import Objects
from ..recipes.writing import Writer
from ..seeds import fix_seeds
from .function import FunctionCaller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import CodeType
    from typing import Any


class HookCaller(FunctionCaller):
    def compiled(self, code: CodeType | str, steps: memoryview) -> CodeType:
        if isinstance(code, str):  # Where `inspect` finds the source of the generator's classes.
            linecache.cache[PROGRAM_FILE] = (len(code), None, code.splitlines(True), PROGRAM_FILE)
        return super().compiled(code, steps)

    def find_entry(self) -> Callable[..., Any]:
        hook = super().find_entry()

        def generate(seed: int, size: float) -> Any:
            fix_seeds(seed)  # For a generator that draws from the `random` module, and not from its `rng`.
            made = hook(Random(seed), size)
            return (_as_recipes(made),) if isinstance(made, tuple) else made

        def judge(*args: Any, **kwargs: Any) -> bool:
            return bool(hook(*args, **kwargs))

        return generate if self.entry == "generate" else judge


def _as_recipes(args: tuple[Any, ...]) -> str:
    """A result's encoding only shows how it compares, but arguments must be built again."""
    return to_json(Writer(Objects(lambda module: module == HookCaller.module_name)).write([list(args), {}]))


CALLER = HookCaller
