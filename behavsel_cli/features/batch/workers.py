"""Runs tasks in forked workers, so that compiling, decoding and ranking spread over the cores too."""

import gc
import os
import pickle
import selectors
import signal
import threading
from collections import Counter, deque
from collections.abc import Callable, Generator, Set
from contextlib import closing, suppress
from dataclasses import dataclass, replace
from typing import BinaryIO, NoReturn

from behavsel_cli.errors import BehavselError
from behavsel_cli.features.batch.picking import Picker, fault_text, unrun
from behavsel_cli.features.batch.records import BatchTask, Pick, Plan, Status
from behavsel_cli.sandbox.pool import cores_to_pin, usable_cores

_TRIES = 3
Loader = Callable[[str], BatchTask]
Notice = Callable[[str], None]


@dataclass(eq=False)
class _Worker:
    pid: int
    jobs: int
    requests: BinaryIO
    replies: BinaryIO
    task: str = ""

    def hang_up(self) -> None:
        with suppress(BrokenPipeError):
            self.requests.close()
        self.replies.close()


def pick_locally(names: list[str], load: Loader, plan: Plan, notice: Notice) -> Generator[Pick, None, None]:
    """In the order they finish. `notice` must end any thread of the caller's, since a fork follows it."""
    jobs = plan.settings.jobs or usable_cores()
    count = min(jobs, len(names))
    cores = cores_to_pin(count) if count == jobs else []
    waiting, losses = deque(names), Counter[str]()
    with closing(_Crew(load, plan)) as crew:
        for place in range(count):
            hired = crew.hire(jobs // count + (place < jobs % count), set(cores[place : place + 1]))
            crew.assign(hired, waiting.popleft())
        while worker := crew.next_finished():
            name = worker.task
            try:
                reply = pickle.load(worker.replies)  # From our own worker, never from a candidate's process.
            except (EOFError, pickle.UnpicklingError):
                crew.dismiss(worker)
                losses[name] += 1
                notice(f"A worker died while on {name}.")
                if losses[name] < _TRIES:
                    crew.assign(crew.hire(worker.jobs), name)
                    continue
                reply = unrun(load(name), plan, Status.FAULT, f"{_TRIES} workers died while on this task.")
                worker = crew.hire(worker.jobs)
            if isinstance(reply, BehavselError):
                raise reply
            if waiting:
                crew.assign(worker, waiting.popleft())
            yield reply


class _Crew:
    def __init__(self, load: Loader, plan: Plan) -> None:
        self._load, self._plan = load, plan
        self._workers: list[_Worker] = []
        self._busy = selectors.PollSelector()
        # Nothing is ever written: the workers see its end when this process goes, however it goes.
        self._lifeline, self._held = os.pipe()
        gc.freeze()  # Or each worker's collections would copy every page of ours.

    def hire(self, jobs: int, cores: Set[int] = frozenset()) -> _Worker:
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

    def dismiss(self, worker: _Worker) -> None:
        self._workers.remove(worker)
        worker.hang_up()
        with suppress(ChildProcessError):
            os.waitpid(worker.pid, 0)

    def close(self) -> None:
        for key in self._busy.get_map().values():
            with suppress(ProcessLookupError):
                os.kill(key.data.pid, signal.SIGKILL)  # Its fork servers notice, and clean up.
        for worker in self._workers:
            worker.hang_up()
        for worker in list(self._workers):
            self.dismiss(worker)
        os.close(self._held)
        os.close(self._lifeline)

    def _work(self, jobs: int, requests: int, replies: int, not_ours: list[int]) -> NoReturn:
        try:
            signal.signal(signal.SIGINT, lambda *_: None)  # Candidates would inherit SIG_IGN.
            for descriptor in not_ours:
                os.close(descriptor)
            threading.Thread(target=self._exit_with_parent, daemon=True).start()
            picker = Picker(replace(self._plan, settings=replace(self._plan.settings, jobs=jobs)))
            with closing(picker), open(requests, "rb") as incoming, open(replies, "wb") as outgoing:
                while incoming.peek(1):
                    pickle.dump(self._reply(picker, pickle.load(incoming)), outgoing)
                    outgoing.flush()
        finally:
            os._exit(0)

    def _reply(self, picker: Picker, name: str) -> Pick | BehavselError:
        try:
            return picker.pick(self._load(name), self._plan)
        except BehavselError as error:
            return error
        except Exception as error:
            return BehavselError(f"{name}: {fault_text(error)}")

    def _exit_with_parent(self) -> None:
        os.read(self._lifeline, 1)
        os._exit(1)
