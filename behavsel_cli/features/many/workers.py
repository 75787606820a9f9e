"""Runs tasks in forked workers, so that compiling, decoding and ranking spread over the cores too."""

import gc
import os
import pickle
import selectors
import signal
import threading
from collections import Counter, deque
from collections.abc import Generator, Set
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import Any, BinaryIO, NoReturn

from behavsel_cli.errors import BehavselError
from behavsel_cli.features.many.executors import Loader, Notice, fault_text, run_task
from behavsel_cli.features.many.records import FinishedTask, Plan, Status
from behavsel_cli.sandbox.pool import cores_to_pin, usable_cores

_TRIES = 3  # One death may be chance, such as the kernel freeing memory. Three are the task's doing.


@dataclass(eq=False)
class _Worker:
    pid: int
    jobs: int
    requests: BinaryIO
    replies: BinaryIO
    task: str = ""

    def close_pipes(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        self.replies.close()


class LocalWorkers:
    def run(
        self, plan: Plan[Any], names: list[str], load: Loader, notice: Notice
    ) -> Generator[FinishedTask, None, None]:
        """`notice` must end any thread of the caller's, since a fork follows it."""
        jobs = plan.settings.jobs or usable_cores()
        count = min(jobs, len(names))
        cores = cores_to_pin(count) if count == jobs else []
        waiting, losses = deque(names), Counter[str]()
        with closing(_Processes(load, plan)) as workers:
            for place in range(count):
                share = jobs // count + (1 if place < jobs % count else 0)
                workers.assign(workers.start(share, set(cores[place : place + 1])), waiting.popleft())
            while worker := workers.next_finished():
                name = worker.task
                try:
                    reply = pickle.load(worker.replies)  # From our own worker, never from a candidate.
                except (EOFError, pickle.UnpicklingError):
                    workers.stop(worker)
                    losses[name] += 1
                    notice(f"A worker died while on {name}.")
                    worker = workers.start(worker.jobs)
                    if losses[name] < _TRIES:
                        workers.assign(worker, name)
                        continue
                    reply = plan.unrun(load(name), Status.FAULT, f"{_TRIES} workers died while on this task.")
                if isinstance(reply, BehavselError):
                    raise reply
                if waiting:
                    workers.assign(worker, waiting.popleft())
                yield reply


class _Processes:
    def __init__(self, load: Loader, plan: Plan[Any]) -> None:
        self._load, self._plan = load, plan
        self._workers: list[_Worker] = []
        self._busy = selectors.PollSelector()
        # Nothing is ever written: the workers see its end when this process goes, however it goes.
        self._lifeline, self._held = os.pipe()

    def start(self, jobs: int, cores: Set[int] = frozenset()) -> _Worker:
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        pid = os.fork()
        if pid == 0:
            if cores:
                with suppress(OSError):
                    os.sched_setaffinity(0, cores)
            others = [end.fileno() for worker in self._workers for end in (worker.requests, worker.replies)]
            self._work(jobs, their_requests, their_replies, [self._held, requests, replies, *others])
        os.close(their_requests)
        os.close(their_replies)
        self._workers.append(_Worker(pid, jobs, os.fdopen(requests, "wb"), os.fdopen(replies, "rb")))
        return self._workers[-1]

    def assign(self, worker: _Worker, name: str) -> None:
        worker.task = name
        self._busy.register(worker.replies, selectors.EVENT_READ, worker)
        with suppress(BrokenPipeError):  # Its death shows when its reply is read.
            pickle.dump(name, worker.requests)
            worker.requests.flush()

    def next_finished(self) -> _Worker | None:
        if not self._busy.get_map():
            return None
        worker: _Worker = self._busy.select()[0][0].data
        self._busy.unregister(worker.replies)
        return worker

    def stop(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.close_pipes()
        with suppress(ChildProcessError):
            os.waitpid(worker.pid, 0)

    def close(self) -> None:
        for key in self._busy.get_map().values():
            with suppress(ProcessLookupError):
                os.kill(key.data.pid, signal.SIGKILL)  # Its fork servers notice, and clean up.
        for worker in self._workers:
            worker.close_pipes()
        for worker in list(self._workers):
            self.stop(worker)
        os.close(self._held)
        os.close(self._lifeline)

    def _work(self, jobs: int, requests: int, replies: int, not_ours: list[int]) -> NoReturn:
        try:
            gc.freeze()  # Or its collections would copy every page of the parent's.
            signal.signal(signal.SIGINT, lambda *_: None)  # Candidates would inherit SIG_IGN.
            for descriptor in not_ours:
                os.close(descriptor)
            threading.Thread(target=self._exit_with_parent, daemon=True).start()
            behavsel = self._plan.open(**vars(replace(self._plan.settings, jobs=jobs)))
            with behavsel, open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
                while incoming.peek(1):
                    pickle.dump(self._reply(behavsel, pickle.load(incoming)), outgoing)
                    outgoing.flush()
        finally:
            os._exit(0)

    def _reply(self, behavsel: Any, name: str) -> FinishedTask | BehavselError:
        try:
            return run_task(behavsel, self._plan, self._load(name))
        except BehavselError as error:
            return error
        except Exception as error:
            return BehavselError(f"{name}: {fault_text(error)}")

    def _exit_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os._exit(1)
