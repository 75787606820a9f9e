"""Selects for many tasks."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

from behavsel_cli.features.batch.options import BatchOptions
from behavsel_cli.features.batch.picking import BatchPlan
from behavsel_cli.features.batch.result import BatchResult
from behavsel_cli.features.many.options import Rows
from behavsel_cli.features.many.running import run_tasks
from behavsel_cli.features.select.options import SelectOptions
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.tasks.task import Observer


def batch(
    samples: Rows,
    options: BatchOptions,
    settings: RunSettings,
    opener: Callable[..., Any],
    observer: Observer,
) -> BatchResult:
    """`opener` makes each worker's `Behavsel`."""
    each = replace(options.part(SelectOptions), min_agreement=0.0)  # That gate is on the mean.
    plan = BatchPlan(each, settings, opener, statements=not options.no_statement)
    return BatchResult(run_tasks(samples, options, plan, observer))
