"""Confines the server once, and each child further."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import resource
import sys

from ..protocol import DISK_QUOTA, MOST_DESCRIPTORS, MOST_THREADS
from . import policy

if sys.platform == "linux":
    from . import kernel, landlock

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Step

_SIGKILL = 9
_STACK = 1 << 30
# Addresses beyond the cap, for libraries' code and for what allocators reserve and never use. Page tables
# for all of it take 64 MiB.
_UNUSED_ADDRESSES = 32 << 30


def _bounds(kind: int, value: int, final: bool = True) -> tuple[int, tuple[int, int]]:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    return kind, (value, value if final else hard)


def set_limit(kind: int, value: int, final: bool = True) -> None:
    try:
        resource.setrlimit(*_bounds(kind, value, final))
    except (ValueError, OSError):
        if sys.platform == "linux":
            raise  # Other systems refuse some limits, and offer only `--isolation none`.


class Limits:
    """Resource limits alone: all that `--isolation none` keeps."""

    _held = 0  # Descriptors that we keep open, which are not the program's to pay for.

    def confine_server(self, home: str, data: list[str]) -> None:
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If it came to us ignored, we could not wait.
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)  # One huge file then ends as many smaller ones do.
        set_limit(resource.RLIMIT_CORE, 1)  # Linux would ignore 0 where dumps are piped to a collector.
        set_limit(resource.RLIMIT_FSIZE, DISK_QUOTA)
        set_limit(resource.RLIMIT_NOFILE, MOST_DESCRIPTORS + self._held)
        set_limit(resource.RLIMIT_STACK, _STACK, final=False)

    def child_steps(self, addresses: int, memory: int, own_process: bool) -> list[Step]:
        """What a child does first. As a list of built-ins, it touches far fewer pages than as Python code.

        `addresses` is what the server has mapped, and `memory` the most that a child may be able to write.
        """
        return [(os.setpgid, (0, 0)), *self._bounding(addresses, memory)]

    def _bounding(self, addresses: int, memory: int) -> list[Step]:
        if sys.platform != "linux":
            return [(set_limit, (resource.RLIMIT_AS, addresses + memory))]
        return [
            (resource.setrlimit, _bounds(resource.RLIMIT_DATA, memory)),
            (resource.setrlimit, _bounds(resource.RLIMIT_AS, addresses + memory + _UNUSED_ADDRESSES)),
            kernel.prctl(kernel.PR_SET_PDEATHSIG, _SIGKILL),
        ]

    def kill(self, child: int) -> None:
        os.kill(child, _SIGKILL)
        try:  # noqa: SIM105
            os.killpg(child, _SIGKILL)
        except OSError:
            pass  # It had started nothing.


class Sandbox(Limits):
    """seccomp and no capabilities, with files hidden by Landlock or by the bubblewrap that started us."""

    def __init__(self, use_landlock: bool) -> None:
        if sys.platform != "linux":
            raise NotImplementedError("the sandbox needs Linux")
        from . import seccomp

        self._abi = abi = landlock.version() if use_landlock else 0
        self._filter = seccomp.child_filter(
            signals_scoped=abi >= landlock.SIGNAL_ABI,
            truncation_covered=not use_landlock or abi >= landlock.TRUNCATE_ABI,
        )
        self._server_filter = seccomp.server_filter()
        self._interpreter_rules = policy.interpreter_rules()

    def confine_server(self, home: str, data: list[str]) -> None:
        rules = [*self._interpreter_rules, *policy.task_rules(home, data)]
        kernel.take(kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1))
        kernel.drop_capabilities([path for path, _ in rules])
        if self._abi:
            self._enter_landlock(home, rules)
        else:
            # Our /proc entry is closed to the children, and each opens its own to the watchdog.
            kernel.take(kernel.prctl(kernel.PR_SET_DUMPABLE, 0))
            self._setting_apart = [kernel.prctl(kernel.PR_SET_DUMPABLE, 1)]
        super().confine_server(home, data)
        with open("/proc/loadavg", "rb") as load:
            tasks = int(load.read().split()[3].split(b"/")[1])
        # A backstop for the watchdog's count of threads. It counts all of a user's, and does not bind root.
        self._most_tasks = tasks + 32 * MOST_THREADS
        try:
            kernel.take(self._server_filter.loading())
        except OSError as error:
            raise kernel.NoBoundaryError(f"this kernel refused a seccomp filter ({error})") from None

    def _enter_landlock(self, home: str, rules: list[policy.Rule]) -> None:
        rights = {policy.READ: landlock.READ, policy.WRITE: landlock.WRITE}
        grants = {path: rights[access] for path, access in rules}
        self._own_grants = {**grants, **{path: rights[access] for path, access in policy.OWN_PROCESS}}
        open_before = len(os.listdir("/proc/self/fd"))
        forgetful = landlock.forgetful_devices()
        self._setting_apart = landlock.restricting(landlock.ruleset(grants, self._abi, forgetful))
        servers = {"/proc": landlock.READ, home: landlock.WRITE, os.path.dirname(home): landlock.REMOVE_DIR}
        for step in landlock.restricting(landlock.ruleset({**grants, **servers}, self._abi, forgetful)):
            kernel.take(step)
        self._held = len(os.listdir("/proc/self/fd")) - open_before

    def _set_apart_with_own_process(self) -> None:
        """Only the child can name its own entry, so it makes its rules anew. That is too slow for all."""
        kernel.take(self._setting_apart[-1])  # Closes the common rules.
        rules = landlock.ruleset(self._own_grants, self._abi, {os.stat("/proc").st_dev})
        for step in landlock.restricting(rules):
            kernel.take(step)

    def child_steps(self, addresses: int, memory: int, own_process: bool) -> list[Step]:
        few_tasks = (resource.setrlimit, _bounds(resource.RLIMIT_NPROC, self._most_tasks))
        apart = [(self._set_apart_with_own_process, ())] if own_process and self._abi else self._setting_apart
        return [*apart, *self._bounding(addresses, memory), few_tasks, self._filter.loading()]

    def kill(self, child: int) -> None:
        os.kill(child, _SIGKILL)
