"""Runs tasks on a Dask cluster. Each worker thread does what a local worker does, in the same sandbox."""

import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import dataclass, replace
from typing import Any

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.many.executors import Loader, Notice, run_task
from behavsel_cli.features.many.records import FinishedTask, PendingTask, Plan, Status
from behavsel_cli.version import __version__

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2  # Workers may join or leave at any time.
_TASKS_PER_THREAD = 3
_SAME_INSTALL = f'Install behavsel {__version__} with the "dask" extra for the scheduler and every worker.'

# On a worker: each `Behavsel` that no thread is using, with its servers still warm.
_idle: list[Any] = []
_idle_lock = threading.Lock()


@dataclass(frozen=True)
class DaskCluster:
    address: str

    def run(
        self, plan: Plan[Any], names: list[str], load: Loader, notice: Notice
    ) -> Generator[FinishedTask, None, None]:
        from distributed import KilledWorker

        plan = replace(plan, settings=replace(plan.settings, jobs=plan.settings.jobs or 1))
        with _connected(self.address) as client:
            try:
                for future, item in _finished(client, map(load, names), plan, notice):
                    try:
                        yield future.result()
                    except KilledWorker:
                        yield plan.unrun(item, Status.FAULT, "Several workers died while on this task.")
            except (CancelledError, OSError):
                raise BehavselError(
                    f"The scheduler at {self.address} was lost. "
                    "Once it is back, the same command will continue."
                ) from None
            except BehavselError:
                raise
            except Exception as error:
                raise BehavselError(f"The cluster could not run a task: {error}. {_SAME_INSTALL}") from error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    import distributed

    connect: Any = distributed.Client
    try:
        client = connect(address, timeout=_CONNECT_SECONDS, set_as_default=False)
    except (OSError, ValueError, TypeError, RuntimeError) as error:
        raise UsageError(
            f"--scheduler {address}: can't connect ({error}). "
            "Give the address that `dask scheduler` prints, such as tcp://127.0.0.1:8786."
        ) from None
    try:
        yield client
    finally:
        with suppress(Exception):  # Idle servers end with their worker anyway.
            if client.status == "running":
                client.run(_close_idle, on_error="ignore", callback_timeout=_CONNECT_SECONDS)
        with suppress(Exception):
            client.close(timeout=_RECOUNT_SECONDS)


def _finished(
    client: Any, items: Iterator[PendingTask], plan: Plan[Any], notice: Notice
) -> Iterator[tuple[Any, PendingTask]]:
    """Keeps a few tasks in flight for each thread of the cluster."""
    from queue import Empty, SimpleQueue

    flying: dict[Any, PendingTask] = {}
    done: SimpleQueue[Any] = SimpleQueue()
    threads, counted_at = -1, -float("inf")
    while True:
        if time.monotonic() - counted_at >= _RECOUNT_SECONDS:
            if client.status != "running":
                raise ConnectionError
            before, threads, counted_at = threads, sum(client.nthreads().values()), time.monotonic()
            if before and not threads:
                notice("The cluster has no workers. Waiting for one: start it with `dask worker ADDRESS`.")
        while len(flying) < max(threads, 1) * _TASKS_PER_THREAD and (item := next(items, None)):
            parcel = _Parcel(item, plan)
            future = client.submit(_run_on_worker, parcel, pure=False)
            future.add_done_callback(done.put)
            flying[future] = item
        if not flying:
            return
        try:
            future = done.get(timeout=_RECOUNT_SECONDS)
        except Empty:
            continue
        yield future, flying.pop(future)
        future.release()


class _Parcel:
    """Opaque to Dask, which would search a list or a dataclass for tasks and rebuild it."""

    def __init__(self, item: PendingTask, plan: Plan[Any]) -> None:
        self.item, self.plan = item, plan
        self.version, self.longest_integer = __version__, sys.get_int_max_str_digits()


def _run_on_worker(parcel: _Parcel) -> FinishedTask:
    if parcel.version != __version__:
        raise BehavselError(f"A Dask worker has behavsel {__version__}. Install {parcel.version} there too.")
    sys.set_int_max_str_digits(parcel.longest_integer)
    for folder in parcel.plan.options.data_folders:
        if not folder.is_dir():
            raise UsageError(f"--data {folder}: a Dask worker has no such folder. Copy it to the same path.")
    behavsel = _borrow(parcel.plan)
    try:
        finished = run_task(behavsel, parcel.plan, parcel.item)
    except BaseException:
        behavsel.close()
        raise
    with _idle_lock:
        _idle.append(behavsel)
    return finished


def _borrow(plan: Plan[Any]) -> Any:
    with _idle_lock:
        behavsel = _idle.pop() if _idle else plan.open(**vars(plan.settings))
    if behavsel.settings == plan.settings:
        return behavsel
    behavsel.close()
    return plan.open(**vars(plan.settings))


def _close_idle() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().close()
