"""Linux calls that the standard library does not wrap."""

from __future__ import annotations

import ctypes
import os
from struct import pack

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Step

libc = ctypes.CDLL(None, use_errno=True)

PR_SET_PDEATHSIG, PR_SET_DUMPABLE, PR_SET_SECCOMP, PR_SET_NO_NEW_PRIVS = 1, 4, 22, 38
_CAPABILITY_VERSION_3 = 0x20080522
_DAC_READ_SEARCH = 1 << 2


class NoBoundaryError(Exception):
    """This machine lacks something that the boundary is built from."""


def checked(result: int) -> int:
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, os.strerror(number))
    return result


def prctl(option: int, first: object, second: object = None) -> Step:
    return libc.prctl, (option, first, second, None, None)


def take(step: Step) -> None:
    checked(step[0](*step[1]) or 0)


def drop_capabilities(needed: list[str]) -> None:
    """Root keeps only the right to read past file modes, and only if `needed` is closed without it."""

    def keep(effective: int, permitted: int) -> int:
        header = ctypes.create_string_buffer(pack("Ii", _CAPABILITY_VERSION_3, 0))
        return int(libc.capset(header, pack("6I", effective, permitted, 0, 0, 0, 0)))

    privileged = keep(0, _DAC_READ_SEARCH) == 0
    closed = privileged and not all(os.access(path, os.R_OK, effective_ids=True) for path in needed)
    kept = _DAC_READ_SEARCH if closed else 0
    checked(keep(kept, kept))
