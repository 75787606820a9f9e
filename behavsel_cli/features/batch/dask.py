"""Runs tasks on a Dask cluster. Each worker thread picks as a local worker does, in the same sandbox."""

import logging
import sys
import threading
import time
from collections.abc import Generator, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import Any

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.batch.picking import Picker, unrun
from behavsel_cli.features.batch.records import BatchTask, Pick, Plan, Status
from behavsel_cli.features.batch.workers import Loader, Notice
from behavsel_cli.version import __version__

_CONNECT_SECONDS = 10
_RECOUNT_SECONDS = 2  # Workers may join or leave at any time.
_TASKS_PER_THREAD = 3
_SAME_INSTALL = f'Install behavsel {__version__} with the "dask" extra for the scheduler and every worker.'

# On a worker: the pickers that no thread is using.
_idle: list[Picker] = []
_idle_lock = threading.Lock()


def pick_on_cluster(
    address: str, names: list[str], load: Loader, plan: Plan, notice: Notice
) -> Generator[Pick, None, None]:
    """In the order they finish. Dask gives a lost worker's tasks to the others."""
    from distributed import KilledWorker

    plan = replace(plan, settings=replace(plan.settings, jobs=plan.settings.jobs or 1))
    with _connected(address) as client:
        try:
            for future, item in _finished(client, map(load, names), plan, notice):
                try:
                    yield future.result()
                except KilledWorker:
                    yield unrun(item, plan, Status.FAULT, "Several workers died while on this task.")
        except (CancelledError, OSError):
            raise BehavselError(
                f"The scheduler at {address} was lost. Once it is back, the same command will continue."
            ) from None
        except BehavselError:
            raise
        except Exception as error:
            raise BehavselError(f"The cluster could not run a task: {error}. {_SAME_INSTALL}") from error


@contextmanager
def _connected(address: str) -> Iterator[Any]:
    import distributed

    logging.disable()  # Dask logs tracebacks for what we explain.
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
    client: Any, items: Iterator[BatchTask], plan: Plan, notice: Notice
) -> Iterator[tuple[Any, BatchTask]]:
    """Keeps a few tasks in flight for each thread of the cluster."""
    from queue import Empty, SimpleQueue

    flying: dict[Any, BatchTask] = {}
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
            future = client.submit(_pick_on_worker, parcel, pure=False)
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

    def __init__(self, item: BatchTask, plan: Plan) -> None:
        self.item, self.plan = item, plan
        self.version, self.longest_integer = __version__, sys.get_int_max_str_digits()


def _pick_on_worker(parcel: _Parcel) -> Pick:
    if parcel.version != __version__:
        raise BehavselError(f"A Dask worker has behavsel {__version__}. Install {parcel.version} there too.")
    sys.set_int_max_str_digits(parcel.longest_integer)
    for folder in parcel.plan.harness.data:
        if not folder.is_dir():
            raise UsageError(f"--data {folder}: a Dask worker has no such folder. Copy it to the same path.")
    picker = _borrow(parcel.plan)
    try:
        pick = picker.pick(parcel.item, parcel.plan)
    except BaseException:
        picker.close()
        raise
    with _idle_lock:
        _idle.append(picker)
    return pick


def _borrow(plan: Plan) -> Picker:
    with _idle_lock:
        picker = _idle.pop() if _idle else Picker(plan)
    if picker.settings == plan.settings:
        return picker
    picker.close()
    return Picker(plan)


def _close_idle() -> None:
    with _idle_lock:
        while _idle:
            _idle.pop().close()
