"""Stands in for the semaphores of `multiprocessing`, which its thread pool and its locks need.

Real ones are files in /dev/shm, which other processes share. A confined program has only threads.
"""

from __future__ import annotations

from _thread import get_ident

_RECURSIVE = 0  # The other kind counts.


class SemLock:
    SEM_VALUE_MAX = 2**31 - 1
    handle = name = None  # Without a name, no process is started to tidy up after it.

    def __init__(self, kind: int, value: int, maxvalue: int, *_: object) -> None:
        from threading import Condition

        self.kind, self.maxvalue = kind, maxvalue
        self._value, self._held, self._owner = value, 0, 0
        self._changed = Condition()

    def acquire(self, block: bool = True, timeout: float | None = None) -> bool:
        with self._changed:
            if not (self.kind == _RECURSIVE and self._is_mine()):
                if not self._changed.wait_for(self._get_value, timeout if block else 0):
                    return False
                self._value -= 1
            self._held += 1
            self._owner = get_ident()
            return True

    def release(self) -> None:
        with self._changed:
            if self.kind == _RECURSIVE and not self._is_mine():
                raise AssertionError("attempt to release recursive lock not owned by thread")
            if self._value >= self.maxvalue:
                raise ValueError("semaphore or lock released too many times")
            self._held -= 1
            if self.kind != _RECURSIVE or not self._held:
                self._value += 1
                self._changed.notify()

    def __enter__(self) -> bool:
        return self.acquire()

    def __exit__(self, *_: object) -> None:
        self.release()

    def _count(self) -> int:
        return self._held

    def _get_value(self) -> int:
        return self._value

    def _is_mine(self) -> bool:
        return self._held > 0 and self._owner == get_ident()

    def _is_zero(self) -> bool:
        return not self._value
