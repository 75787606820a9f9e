"""Fork servers for each core, started when needed and replaced when lost."""

import os
import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable, Iterator, Sequence
from typing import TypeVar

from behavsel_cli.errors import NoIsolationError
from behavsel_cli.model.programs import Isolation, RunSettings
from behavsel_cli.sandbox.connection import Connection, ServerLostError
from behavsel_cli.sandbox.preload import Exactly, weight
from behavsel_cli.sandbox.setup import Setup

Item = TypeVar("Item")
Result = TypeVar("Result")
_TRIES = 3
_MOST_STARTED_EARLY = 4  # A small task would not use more.
_MOST_KEPT = 8  # Servers of a slot: enough for a task, its reference and its hooks, of each weight.


def cores_to_pin(jobs: int) -> list[int]:
    """A child that stays on its server's core forks and runs faster. That is fair only if we use them all."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    return cores if len(cores) == jobs else []


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, settings: RunSettings) -> None:
        self.settings = settings
        self.size = settings.jobs or usable_cores()
        self._cores = cores_to_pin(self.size)
        automatic = settings.isolation is Isolation.AUTO
        self._choices = [Isolation.LANDLOCK, Isolation.BUBBLEWRAP] if automatic else [settings.isolation]
        self._refusals: dict[Isolation, str] = {}
        self.proven: Isolation | None = None
        self.cleared: set[str] = set()  # Packages that the sandbox is known not to break.
        # For each slot, the least recently used first. The key None holds one that is not set up yet.
        self._servers: list[OrderedDict[Hashable, Connection]] = [OrderedDict() for _ in range(self.size)]
        self._lock = threading.Lock()
        self._closed = False

    def start_early(self) -> None:
        """Lets a few interpreters start while the caller reads its files."""
        if self._choices[0] is not Isolation.BUBBLEWRAP:
            for slot in range(min(self.size, _MOST_STARTED_EARLY)):
                self._servers[slot][None] = Connection(self.settings, self._choices[0])

    def use(
        self, slot: int, setup: Setup, modules: frozenset[str], action: Callable[[Connection], Result]
    ) -> Result:
        """`setup` has no entry, which is all that can change without a new server."""
        size = None if setup.own_source else weight(modules)  # The user's own code is loaded only once.
        key = (setup, modules if type(modules) is Exactly else size)
        servers = self._servers[slot]
        tries = 0
        while True:
            try:
                server = servers.get(key) or self._prepared(slot, key, modules)
                servers.move_to_end(key)
                return action(server)
            except ServerLostError:
                tries += 1
                if tries == _TRIES or self._closed:
                    raise
                self._discard(slot, key)

    def _prepared(self, slot: int, key: tuple[Setup, Hashable], modules: frozenset[str]) -> Connection:
        servers, setup = self._servers[slot], key[0]
        if len(servers) >= _MOST_KEPT:
            self._discard(slot, next(iter(servers)))
        for isolation in self._choices:
            if isolation in self._refusals:
                continue
            try:
                with self._lock:
                    if self._closed:
                        raise ServerLostError("The run was stopped.")
                    early = (
                        None if setup.data or isolation is not self._choices[0] else servers.pop(None, None)
                    )
                    server = servers[key] = early or Connection(self.settings, isolation, setup.data)
                if self._cores:
                    server.pin(self._cores[slot])
                server.set_up(setup, modules)
            except NoIsolationError as refusal:
                self._refusals[isolation] = refusal.cause
                self._discard(slot, key)
            except BaseException:
                self._discard(slot, key)
                raise
            else:
                self.proven = isolation
                return server
        raise NoIsolationError("; ".join(dict.fromkeys(self._refusals.values())))

    def _discard(self, slot: int, key: Hashable) -> None:
        with self._lock:
            server = None if self._closed else self._servers[slot].pop(key, None)
        if server:
            server.close()

    def share_out(self, items: Sequence[Item], work: Callable[[int, Item], None]) -> None:
        """Calls `work` with a slot and each item, on as many threads as there are slots."""
        waiting: Iterator[Item] = iter(items)
        failures: list[BaseException] = []

        def drain(slot: int) -> None:
            try:
                for item in waiting:
                    if failures:
                        return
                    work(slot, item)
            except BaseException as failure:
                failures.append(failure)

        slots = range(1, min(self.size, len(items)))
        threads = [threading.Thread(target=drain, args=(slot,), daemon=True) for slot in slots]
        for thread in threads:
            thread.start()
        drain(0)
        for failure in failures:
            if not isinstance(failure, Exception):
                raise failure  # Ctrl-C does not wait for the other slots' calls.
        for thread in threads:
            thread.join()
        if failures:
            raise failures[0]

    def close(self) -> None:
        with self._lock:
            self._closed = True
            servers = [server for kept in self._servers for server in kept.values()]
            self._servers = [OrderedDict() for _ in self._servers]
        for server in servers:
            server.hang_up()
        for server in servers:
            server.close()
