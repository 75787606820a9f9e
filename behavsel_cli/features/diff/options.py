"""The options of `diff`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from behavsel_cli.tasks.options import Comparing, Sources, check_number


@dataclass(frozen=True, kw_only=True)
class DiffOptions(Sources, Comparing):
    extra: int | None = None
    domain: Sequence[str] | Mapping[str, Sequence[Any]] | None = None  # As `x=-10..10`, or values by name.
    max_inputs: int = 2000

    def __post_init__(self) -> None:
        check_number("extra", self.extra or 0)
        check_number("max_inputs", self.max_inputs, least=1)
