"""The options of `batch`."""

from dataclasses import dataclass

from behavsel_cli.features.many.options import ManyOptions
from behavsel_cli.features.select.options import SelectOptions


@dataclass(frozen=True, kw_only=True)
class BatchOptions(SelectOptions, ManyOptions):
    no_statement: bool = False
