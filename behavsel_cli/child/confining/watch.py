"""Watches one child from outside, so that no limit depends on the child's cooperation."""

from __future__ import annotations

import mmap
import os
import select
import sys
import time

from ..protocol import (
    DISK_FULL,
    DISK_QUOTA,
    LOADING,
    MOST_THREADS,
    OK,
    OUT_OF_MEMORY,
    STEPS_PER_TURN,
    TIMED_OUT,
    TIMING,
    TOO_MANY_THREADS,
)
from . import scratch

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

_SHORTEST_TICK, _LONGEST_TICK = 0.002, 0.01
_AWAKE = b"RD"
_DISK_CHECK_INTERVAL = 0.02
_THOROUGH_EVERY = 10  # Listing a large process's mappings is slow.
_ENCODING_ALLOWANCE = 5
# The parent sends nothing while it waits, so only a hang-up shows. macOS reports none for an empty mask.
_HANG_UP = select.POLLIN


class Watch:
    """Samples the child's step and clock. A step is charged from when it is first seen, so never too much."""

    def __init__(self, child: int, steps: memoryview, limits: bytes, memory: int, turns: int) -> None:
        self._child = child
        self._most_pages = memory // mmap.PAGESIZE
        self._steps = steps
        self.turn, self._turns = 0, turns
        self._limits = memoryview(limits).cast("d")  # Loading's, then each call's.
        self._timings: dict[int, float] = {}
        self._sampled_at = self._disk_checked_at = time.monotonic()
        self._cpu = 0.0
        self._disk_checks = 0
        self._start(LOADING)
        self.tick = _SHORTEST_TICK  # It has probably loaded, and the call's limit may be a short one.

    def _start(self, step: int) -> None:
        self.step = step
        self._limit = self._limits[step // 2] * (_ENCODING_ALLOWANCE if step > LOADING and step % 2 else 1)
        self._used = self._asleep = self._elapsed = 0.0
        self.tick = _tick(
            self._limit / 3
        )  # Most steps end long before that. One that lingers is watched closer.

    def sample(self) -> int:
        now = time.monotonic()
        if now - self._sampled_at < _SHORTEST_TICK:
            return OK
        cpu, sleeping, threads, pages = self._measure()
        # A long gap means that we were suspended or starved too, which is not the child's doing.
        elapsed, used = min(now - self._sampled_at, 0.1), cpu - self._cpu
        self._sampled_at, self._cpu = now, cpu
        step, turn = self._steps[0], self._steps[1]
        if (self.turn, self.step) < (turn, step) and 0 < step < 2 * len(self._limits) and turn < self._turns:
            self.turn = turn
            self._start(step)
        else:
            self.tick = _tick(self._limit / 10)
            self._used += used
            self._elapsed += elapsed
            self._asleep += max(elapsed - used, 0) if sleeping else 0
            self._timings[self.turn * STEPS_PER_TURN + self.step] = self._used + self._asleep
        if threads > MOST_THREADS:
            return TOO_MANY_THREADS
        if pages > self._most_pages and self._private_pages() > self._most_pages:
            return OUT_OF_MEMORY
        if now - self._disk_checked_at > _DISK_CHECK_INTERVAL:
            self._disk_checked_at = now
            self._disk_checks += 1
            if scratch.exceeds(DISK_QUOTA, self._child, self._disk_checks % _THOROUGH_EVERY == 0):
                return DISK_FULL
        # Waiting for a busy core is free. Sleeping is not, and the last bound ends any other stall.
        slept_out = self._asleep > self._limit + min(self._limit**2 * 4, 0.5)
        stalled = self._elapsed > 50 * self._limit + 10
        return TIMED_OUT if self._used > self._limit or slept_out or stalled else OK

    def _measure(self) -> tuple[float, bool, int, int]:
        if sys.platform != "linux":
            return time.monotonic(), False, 1, 0
        fields = _status(f"/proc/{self._child}")
        sleeping, threads = fields[0] not in _AWAKE, int(fields[17])
        if sleeping and 1 < threads <= MOST_THREADS:
            sleeping = not self._has_thread_awake()
        cpu_clock = (~self._child << 3) | 2  # As clock_getcpuclockid(3) computes it.
        return time.clock_gettime(cpu_clock), sleeping, threads, int(fields[21])

    def _private_pages(self) -> int:
        """The kernel's cap leaves out the stack, and memory that was filled and then made read-only."""
        with open(f"/proc/{self._child}/statm", "rb") as sizes:
            _, resident, of_files = map(int, sizes.read().split()[:3])
        return resident - of_files

    def _has_thread_awake(self) -> bool:
        """The main thread may only be waiting for another, which is waiting for a core."""
        folder = f"/proc/{self._child}/task"
        try:
            return any(_status(f"{folder}/{thread}")[0] in _AWAKE for thread in os.listdir(folder))
        except (OSError, IndexError):
            return True  # One has just ended.

    def timings(self) -> bytes:
        return b"".join([TIMING.pack(*timing) for timing in self._timings.items()])


def _tick(wanted: float) -> float:
    return min(max(wanted, _SHORTEST_TICK), _LONGEST_TICK)


def _status(task: str) -> list[bytes]:
    """The fields that follow the name. See proc_pid_stat(5)."""
    status = os.open(f"{task}/stat", os.O_RDONLY)
    try:
        return os.read(status, 1024).rpartition(b")")[2].split()
    finally:
        os.close(status)


def has_hung_up(pipe: int) -> bool:
    poller = select.poll()
    poller.register(pipe, _HANG_UP)
    return bool(poller.poll(0))


def wait_for(
    start_watch: Callable[[], Watch], pipe: int, output: memoryview, requests: int
) -> tuple[int, Watch | None, int]:
    """Returns the status, the watch if the child lived long enough for one, and the output's size.

    The child holds `pipe` open until it ends. What it writes there goes to `output`, or is dropped.
    """
    poller = select.poll()
    poller.register(pipe, select.POLLIN)
    poller.register(requests, _HANG_UP)
    watch, tick, size = None, _SHORTEST_TICK, 0
    while True:
        for descriptor, events in poller.poll(tick * 1000):
            if descriptor == requests:
                raise EOFError
            if not events & select.POLLIN:
                return OK, watch, size
            if size < len(output):
                count = os.readv(pipe, [output[size:]])
                size += count
            else:
                count = len(os.read(pipe, 1 << 16))
            if not count:
                return OK, watch, size
        watch = watch or start_watch()
        status = watch.sample()
        if status != OK:
            return status, watch, size
        tick = watch.tick
