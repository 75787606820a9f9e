"""Confines the server once, and each child further."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import resource
import sys

from ..protocol import DISK_QUOTA, MOST_THREADS
from .paths import readable_paths

if sys.platform == "linux":
    from . import kernel

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Step

_SIGKILL = 9
_MOST_DESCRIPTORS = 256
_STACK = 1 << 30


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

    def confine_server(self, home: str, shared: list[str]) -> None:
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If it came to us ignored, we could not wait.
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)  # One huge file then ends as many smaller ones do.
        set_limit(resource.RLIMIT_CORE, 1)  # Linux would ignore 0 where dumps are piped to a collector.
        set_limit(resource.RLIMIT_FSIZE, DISK_QUOTA)
        set_limit(resource.RLIMIT_NOFILE, _MOST_DESCRIPTORS)
        set_limit(resource.RLIMIT_STACK, _STACK, final=False)

    def child_steps(self, address_space: int) -> list[Step]:
        """What a child does first. As a list of built-ins, it touches far fewer pages than as Python code."""
        return [(os.setpgid, (0, 0)), *self._bounding(address_space)]

    def _bounding(self, address_space: int) -> list[Step]:
        if sys.platform != "linux":
            return [(set_limit, (resource.RLIMIT_AS, address_space))]
        dying_with_server = kernel.prctl(kernel.PR_SET_PDEATHSIG, _SIGKILL)
        return [(resource.setrlimit, _bounds(resource.RLIMIT_AS, address_space)), dying_with_server]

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
        from . import landlock, seccomp

        self._abi = abi = landlock.version() if use_landlock else 0
        self._filter = seccomp.child_filter(
            signals_scoped=abi >= landlock.SIGNAL_ABI,
            truncation_covered=not use_landlock or abi >= landlock.TRUNCATE_ABI,
        )
        self._server_filter = seccomp.server_filter()

    def confine_server(self, home: str, shared: list[str]) -> None:
        from . import landlock

        super().confine_server(home, shared)
        abi = self._abi
        readable = [*readable_paths(), *shared]
        kernel.take(kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1))
        kernel.drop_capabilities(readable)
        if abi:
            grants = {**dict.fromkeys(readable, landlock.READ), os.devnull: landlock.WRITE}
            rules = landlock.ruleset({**grants, os.getcwd(): landlock.WRITE}, abi)
            self._setting_apart = landlock.restricting(rules)
            own = {"/proc": landlock.READ, home: landlock.WRITE, os.path.dirname(home): landlock.REMOVE_DIR}
            for step in landlock.restricting(landlock.ruleset({**grants, **own}, abi)):
                kernel.take(step)
        else:
            # Our /proc entry is closed to the children, and each opens its own to the watchdog.
            kernel.take(kernel.prctl(kernel.PR_SET_DUMPABLE, 0))
            self._setting_apart = [kernel.prctl(kernel.PR_SET_DUMPABLE, 1)]
        with open("/proc/loadavg", "rb") as load:
            tasks = int(load.read().split()[3].split(b"/")[1])
        # A backstop for the watchdog's count of threads. It counts all of a user's, and does not bind root.
        self._most_tasks = tasks + 32 * MOST_THREADS
        try:
            kernel.take(self._server_filter.loading())
        except OSError as error:
            raise kernel.NoBoundaryError(f"this kernel refused a seccomp filter ({error})") from None

    def child_steps(self, address_space: int) -> list[Step]:
        few_tasks = (resource.setrlimit, _bounds(resource.RLIMIT_NPROC, self._most_tasks))
        return [*self._bounding(address_space), few_tasks, *self._setting_apart, self._filter.loading()]

    def kill(self, child: int) -> None:
        os.kill(child, _SIGKILL)
