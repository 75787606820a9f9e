"""The options of `consistency`."""

from dataclasses import dataclass

from behavsel_cli.tasks.options import Comparing, Sources


@dataclass(frozen=True, kw_only=True)
class ConsistencyOptions(Sources, Comparing):
    min_agreement: float = 0.0
