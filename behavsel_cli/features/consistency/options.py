"""The options of `consistency`."""

from dataclasses import dataclass

from behavsel_cli.errors import UsageError
from behavsel_cli.tasks.options import Comparing, Sources, check_number

_FOR_FUNCTIONS = [
    name for name in Sources.__annotations__ if name not in ("glob", "prelude", "data", "place")
]


@dataclass(frozen=True, kw_only=True)
class ConsistencyOptions(Sources, Comparing):
    min_agreement: float = 0.0

    def __post_init__(self) -> None:
        check_number("min_agreement", self.min_agreement, most=1, whole=False)
        if unused := [name for name in _FOR_FUNCTIONS if getattr(self, name)]:
            raise UsageError(
                f"Whole scripts take no {' or '.join(unused)}. To compare functions, use select."
            )
