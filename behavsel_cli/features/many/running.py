"""Runs many tasks, continuing from what the output already holds."""

import pickle
import time
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError, require_extra
from behavsel_cli.features.many.catalogue import Catalogue
from behavsel_cli.features.many.executors import Executor
from behavsel_cli.features.many.journal import Journal
from behavsel_cli.features.many.options import ManyOptions, Rows
from behavsel_cli.features.many.records import FinishedTask, Line, Plan, Status
from behavsel_cli.features.many.rows import STANDARD_INPUT, path_of
from behavsel_cli.features.many.spool import Spool
from behavsel_cli.features.many.workers import LocalWorkers
from behavsel_cli.inputs.reading.folders import file_identities
from behavsel_cli.model.values import counted
from behavsel_cli.report.text import safe
from behavsel_cli.tasks.task import Observer

_MOST_PROBLEMS_SHOWN = 10


@dataclass
class TaskResults:
    """Of the tasks that were asked for, whether they ran now or earlier. They are kept on disk."""

    names: list[str]
    output: Path | None
    observer: Observer
    reused: int = 0
    seconds: float = 0.0
    notices: list[str] = field(default_factory=list)
    _kept: dict[str, tuple[Status, int]] = field(default_factory=dict)
    _spool: Spool = field(default_factory=Spool)

    def add(self, finished: FinishedTask) -> None:
        self._kept[str(finished.task_id)] = finished.status, self._spool.add(pickle.dumps(finished))

    def notice(self, message: str) -> None:
        self.notices.append(message)
        self.observer.notice(message)

    def __iter__(self) -> Iterator[FinishedTask]:
        return (pickle.loads(self._spool[self._kept[name][1]]) for name in self.names)

    @property
    def statuses(self) -> Counter[Status]:
        return Counter(status for status, _ in self._kept.values())


def run_tasks(
    samples: Rows, options: ManyOptions, plan: Plan[Any], observer: Observer, also_read: Rows | None = None
) -> TaskResults:
    began = time.monotonic()
    output = path_of(options.output)
    _check_options(options, [samples, options.tasks, also_read, *plan.options.files().values()])
    executor = _executor(options.scheduler)
    catalogue = Catalogue(samples, options, plan)
    only = [options.only] if isinstance(options.only, str) else list(map(str, options.only or ()))
    results = TaskResults(catalogue.matching(only), output, observer)
    with ExitStack() as stack:
        journal = stack.enter_context(Journal(output, plan, catalogue.ids)) if output else None
        reused = _reuse(journal, catalogue, options, results) if journal and not options.overwrite else set()
        pending = [name for name in results.names if name not in reused]
        results.reused, total = len(reused), len(results.names)
        for notice in catalogue.notices():
            results.notice(notice)
        if reused:
            results.notice(f"Continuing: the output already has {len(reused):,} of {counted(total, 'task')}.")
        observer.progress(len(reused), total)
        running = stack.enter_context(
            closing(executor.run(catalogue.plan, pending, catalogue.load, results.notice))
        )
        problems = 0
        for count, finished in enumerate(running if pending else (), len(reused) + 1):
            if journal:
                journal.add(finished)
            results.add(finished)
            if finished.status in (Status.INVALID, Status.FAULT):
                problems += 1
                if problems <= _MOST_PROBLEMS_SHOWN:
                    results.notice(safe(f"{finished.task_id} ({finished.status}): {finished.message}"))
                elif problems == _MOST_PROBLEMS_SHOWN + 1:
                    results.notice("More tasks have problems: see the output.")
            observer.progress(count, total)
    results.seconds = time.monotonic() - began
    return results


def _check_options(options: ManyOptions, read: list[Rows | None]) -> None:
    if options.update and options.overwrite:
        raise UsageError("--update keeps some lines and --overwrite keeps none. Give one of them.")
    paths = [path for path in map(path_of, read) if path]
    if paths.count(Path(STANDARD_INPUT)) > 1:
        raise UsageError("Standard input can be read only once. Give `-` for one of the files.")
    if options.output and file_identities([Path(options.output)]) & file_identities(paths):
        raise UsageError(f"--output {options.output}: that file is read, and would be lost. Give another.")


def _executor(scheduler: str | None) -> Executor:
    if scheduler is None:
        return LocalWorkers()
    require_extra("dask", "--scheduler")
    from behavsel_cli.features.many.dask import DaskCluster

    return DaskCluster(scheduler)


def _reuse(journal: Journal, catalogue: Catalogue, options: ManyOptions, results: TaskResults) -> set[str]:
    """Adds the earlier results that this run would repeat, and returns their tasks."""

    def is_current(name: str, line: Line) -> bool:
        if name not in catalogue.ids:
            return False
        item = catalogue.load(name)
        if catalogue.plan.is_outdated(line):
            return not options.update and line["programs"] == len(item.indices)
        return bool(line["digest"] == item.digest)

    wanted = set(results.names)
    reusable: dict[str, bool] = {}  # Whether it is outdated.
    stale: dict[str, int] = {}  # The number of its line.
    for number, finished in journal.recover():
        if not finished.status.settled:
            continue
        name, line = str(finished.task_id), finished.lines[0]
        stale.pop(name, None)
        reusable.pop(name, None)
        if not is_current(name, line):
            stale[name] = number
        elif name in wanted:
            reusable[name] = catalogue.plan.is_outdated(line)
            results.add(finished)
    if stale and not options.update:
        name, number = next(iter(stale.items()))
        raise UsageError(
            f"{results.output}:{number}: the line for {name} was made from other samples or options, or by "
            "another version. Give --update to redo this run's tasks and keep the other lines, "
            "--overwrite to start afresh, or another --output."
        )
    if left := len(stale.keys() - wanted):
        results.notice(
            f"Kept the lines of {counted(left, 'other task')}, made from other samples or options."
        )
    if old := sum(reusable.values()):
        results.notice(f"Kept {counted(old, 'line')} from an earlier release. To redo them, give --update.")
    return set(reusable)
