"""Fork servers for each core, started when needed and replaced when lost."""

import os
import threading
from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace
from typing import TypeVar

from behavsel_cli.errors import NoIsolationError
from behavsel_cli.model.programs import Harness, Isolation, RunSettings
from behavsel_cli.run.connection import Connection, ServerLostError
from behavsel_cli.run.preload import Exactly, is_heavy

Item = TypeVar("Item")
Result = TypeVar("Result")
Key = tuple[int, bool | None]  # A slot, and whether its imports are heavy. None: they are one program's.
_TRIES = 3


def cores_to_pin(jobs: int) -> list[int]:
    """A child that stays on its server's core forks and runs faster. That is fair only if we use them all."""
    cores = sorted(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else []
    return cores if len(cores) == jobs else []


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class Pool:
    def __init__(self, settings: RunSettings) -> None:
        self._settings = settings
        self.size = settings.jobs or usable_cores()
        self._cores = cores_to_pin(self.size)
        automatic = settings.isolation is Isolation.AUTO
        self._choices = [Isolation.LANDLOCK, Isolation.BUBBLEWRAP] if automatic else [settings.isolation]
        self._refusals: dict[Isolation, str] = {}
        self.proven: Isolation | None = None
        self._servers: dict[Key, Connection] = {}
        self._lock = threading.Lock()
        self._closed = False

    def start_early(self) -> None:
        """Lets a few interpreters start while the caller reads its files."""
        if self._choices[0] is not Isolation.BUBBLEWRAP:
            for slot in range(min(self.size, 4)):
                self._servers[slot, False] = Connection(self._settings, self._choices[0])

    def use(
        self, slot: int, harness: Harness, modules: frozenset[str], action: Callable[[Connection], Result]
    ) -> Result:
        key = (slot, None if type(modules) is Exactly else is_heavy(modules) or bool(harness.driver))
        if key[1] is None and key in self._servers and self._servers[key].modules != modules:
            self._discard(key)
        tries = 0
        while True:
            try:
                server = self._servers.get(key)
                if server is None or (server.harness is not harness and not _serves(server, harness)):
                    server = self._prepared(key, harness, modules)
                return action(server)
            except ServerLostError:
                tries += 1
                if tries == _TRIES or self._closed:
                    raise
                self._discard(key)

    def _prepared(self, key: Key, harness: Harness, modules: frozenset[str]) -> Connection:
        for isolation in self._choices:
            if isolation in self._refusals:
                continue
            try:
                early = self._servers.get(key)
                if early is None or early.harness or harness.data or isolation is not self._choices[0]:
                    self._discard(key)
                    with self._lock:
                        if self._closed:
                            raise ServerLostError("The run was stopped.")
                        self._servers[key] = Connection(self._settings, isolation, harness.data)
                if self._cores:
                    self._servers[key].pin(self._cores[key[0]])
                self._servers[key].set_up(harness, modules)
            except NoIsolationError as refusal:
                self._refusals[isolation] = refusal.cause
            else:
                self.proven = isolation
                return self._servers[key]
        raise NoIsolationError("; ".join(dict.fromkeys(self._refusals.values())))

    def _discard(self, key: Key) -> None:
        with self._lock:
            server = None if self._closed else self._servers.pop(key, None)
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
        for server in self._servers.values():
            server.hang_up()
        for server in self._servers.values():
            server.close()
        self._servers.clear()


def _serves(server: Connection, harness: Harness) -> bool:
    """Only the entry can change without a new server."""
    if server.harness is None or replace(server.harness, entry=harness.entry) != harness:
        return False
    server.harness = harness
    return True
