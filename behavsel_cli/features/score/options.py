"""The options of `score`."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from behavsel_cli.tasks.options import Comparing, Sources


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Sources, Comparing):
    """The tests are `tests`, `examples`, and the `inputs` that have `expect` or a `reference`."""

    task: Mapping[str, Any] | None = None  # A row of a tasks file, which supplies what is not given here.
