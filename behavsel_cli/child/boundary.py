"""Confines the server once, and each child further."""

from __future__ import annotations

import _signal  # type: ignore[import-not-found]
import os
import resource
import sys

from .paths import readable_paths
from .protocol import DISK_QUOTA, MOST_THREADS

_SIGKILL = 9
_MOST_DESCRIPTORS = 256
_STACK = 1 << 30


def set_limit(kind: int, value: int, final: bool = True) -> None:
    hard = resource.getrlimit(kind)[1]
    value = value if hard == resource.RLIM_INFINITY else min(value, hard)
    try:
        resource.setrlimit(kind, (value, value if final else hard))
    except (ValueError, OSError):
        if sys.platform == "linux":
            raise  # Other systems refuse some limits, and offer only `--isolation none`.


class Limits:
    """Resource limits alone: all that `--isolation none` keeps."""

    def __init__(self) -> None:
        if sys.platform == "linux":
            from . import kernel

            self._kernel = kernel

    def confine_server(self, home: str, shared: list[str]) -> None:
        _signal.signal(_signal.SIGCHLD, _signal.SIG_DFL)  # If it came to us ignored, we could not wait.
        _signal.signal(_signal.SIGXFSZ, _signal.SIG_DFL)  # One huge file then ends as many smaller ones do.
        set_limit(resource.RLIMIT_CORE, 1)  # Linux would ignore 0 where dumps are piped to a collector.
        set_limit(resource.RLIMIT_FSIZE, DISK_QUOTA)
        set_limit(resource.RLIMIT_NOFILE, _MOST_DESCRIPTORS)
        set_limit(resource.RLIMIT_STACK, _STACK, final=False)

    def enter(self, server: int) -> None:
        """Runs in the child, before any of the candidate's code."""
        os.setpgid(0, 0)
        self._die_with(server)

    def _die_with(self, server: int) -> None:
        if sys.platform == "linux":
            self._kernel.prctl(self._kernel.PR_SET_PDEATHSIG, _SIGKILL)
        if os.getppid() != server:
            os._exit(1)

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
        super().__init__()

    def confine_server(self, home: str, shared: list[str]) -> None:
        from . import kernel, landlock

        super().confine_server(home, shared)
        abi = self._abi
        readable = [*readable_paths(), *shared]
        kernel.prctl(kernel.PR_SET_NO_NEW_PRIVS, 1)
        kernel.drop_capabilities(readable)
        self._rules = -1
        self._restrict = landlock.restrict
        if abi:
            grants = {**dict.fromkeys(readable, landlock.READ), os.devnull: landlock.WRITE}
            self._rules = landlock.ruleset({**grants, os.getcwd(): landlock.WRITE}, abi)
            own = {"/proc": landlock.READ, home: landlock.WRITE, os.path.dirname(home): landlock.REMOVE_DIR}
            landlock.restrict(landlock.ruleset({**grants, **own}, abi))
        else:
            kernel.prctl(kernel.PR_SET_DUMPABLE, 0)  # Closes our /proc entry to the children.
        with open("/proc/loadavg", "rb") as load:
            tasks = int(load.read().split()[3].split(b"/")[1])
        # A backstop for the watchdog's count of threads. It counts all of a user's, and does not bind root.
        self._most_tasks = tasks + 32 * MOST_THREADS
        try:
            self._server_filter.load()
        except OSError as error:
            raise kernel.NoBoundaryError(f"this kernel refused a seccomp filter ({error})") from None

    def enter(self, server: int) -> None:
        self._die_with(server)
        set_limit(resource.RLIMIT_NPROC, self._most_tasks)
        if self._rules >= 0:
            self._restrict(self._rules)
        else:
            self._kernel.prctl(self._kernel.PR_SET_DUMPABLE, 1)  # The watchdog reads ours.
        self._filter.load()

    def kill(self, child: int) -> None:
        os.kill(child, _SIGKILL)
