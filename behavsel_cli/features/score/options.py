"""The options of `score`."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from behavsel_cli.features.many.options import ManyOptions, Rows
from behavsel_cli.tasks.options import Comparing, Sources


@dataclass(frozen=True, kw_only=True)
class ScoreOptions(Sources, Comparing):
    """The tests are `tests`, `examples`, and the `inputs` that have `expect` or a `reference`."""

    task: Mapping[str, Any] | None = None  # A row of a tasks file, which supplies what is not given here.


@dataclass(frozen=True, kw_only=True)
class ScoreSamplesOptions(Sources, Comparing, ManyOptions):
    k: int | Sequence[int] | None = None  # None: those of 1, 10 and 100 that every task has the samples for.
    picks: Rows | None = None  # What `batch` wrote, or its result's `picks`.
