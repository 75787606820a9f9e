"""Selects for many tasks, continuing from what the output already holds."""

from contextlib import closing
from dataclasses import dataclass
from pathlib import Path
from typing import Protocol

from behavsel_cli.errors import UsageError
from behavsel_cli.features.batch.catalogue import Catalogue
from behavsel_cli.features.batch.journal import Existing, Journal
from behavsel_cli.features.batch.records import Pick, Plan, Summary
from behavsel_cli.features.batch.workers import pick_locally
from behavsel_cli.inputs.reading.folders import file_identities


@dataclass(frozen=True)
class Request:
    samples: Path
    tasks: Path | None
    output: Path
    only: list[str]
    existing: Existing
    scheduler: str | None


class Watcher(Protocol):
    def begin(self, reused: int, total: int) -> None: ...

    def finished(self, pick: Pick) -> None: ...

    def notice(self, message: str) -> None: ...


def run_batch(request: Request, plan: Plan, watcher: Watcher) -> Summary:
    read = [path for path in (request.samples, request.tasks, *plan.options.files().values()) if path]
    if file_identities([request.output]) & file_identities(read):
        raise UsageError(f"--output {request.output}: the batch reads from there. Give another file.")
    catalogue = Catalogue(request.samples, request.tasks, plan)
    pending = dict.fromkeys(catalogue.matching(request.only))
    summary, total = Summary(), len(pending)

    def is_current(pick: Pick) -> bool:
        """An unsettled line stays only if this run leaves its task out."""
        name = str(pick.task_id)
        if name not in catalogue.ids or (name in pending and not pick.status.settled):
            return False
        return catalogue.load(name).digest == pick.digest

    with closing(Journal(request.output, catalogue.ids)) as journal:
        for pick in journal.recover(request.existing, is_current):
            if str(pick.task_id) in pending:
                del pending[str(pick.task_id)]
                summary.add(pick)
        summary.reused = summary.tasks
        for notice in catalogue.notices():
            watcher.notice(notice)
        watcher.begin(summary.reused, total)
        if request.scheduler and pending:
            from behavsel_cli.features.batch.dask import pick_on_cluster

            picks = pick_on_cluster(request.scheduler, [*pending], catalogue.load, plan, watcher.notice)
        else:
            picks = pick_locally([*pending], catalogue.load, plan, watcher.notice)
        with closing(picks):
            for pick in picks:
                journal.add(pick)
                summary.add(pick)
                watcher.finished(pick)
        journal.finish()
    return summary
