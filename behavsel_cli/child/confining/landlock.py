"""File access and signals, restricted with Landlock. See landlock(7)."""

from __future__ import annotations

import os
from ctypes import c_size_t
from stat import S_ISDIR
from struct import pack

from .kernel import NoBoundaryError, checked, libc

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Step

_CREATE_RULESET, _ADD_RULE, _RESTRICT_SELF = 444, 445, 446
_ASK_VERSION = _PATH_BENEATH = 1

_WRITE_FILE, _READ_FILE, _READ_DIR, REMOVE_DIR, _REMOVE_FILE = (1 << bit for bit in range(1, 6))
_MAKE_DIR, _MAKE_REG, _MAKE_SYM, _REFER, _TRUNCATE = (1 << bit for bit in (7, 8, 12, 13, 14))
_FILE_RIGHTS = _WRITE_FILE | _READ_FILE | _TRUNCATE
_RIGHTS_BY_ABI = {1: 13, 2: 14, 3: 15, 4: 15}  # How many file rights each knows; later ones know 16.
_SCOPE_SOCKETS_AND_SIGNALS = 3

READ = _READ_FILE | _READ_DIR
WRITE = READ | _FILE_RIGHTS | REMOVE_DIR | _REMOVE_FILE | _MAKE_DIR | _MAKE_REG | _MAKE_SYM | _REFER
TRUNCATE_ABI, SIGNAL_ABI = 3, 6


def version() -> int:
    try:
        return checked(libc.syscall(_CREATE_RULESET, None, None, _ASK_VERSION))
    except OSError as error:
        raise NoBoundaryError(f"this kernel offers no Landlock ({error.strerror})") from None


def ruleset(grants: dict[str, int], abi: int, forgetful: set[int]) -> int:
    """A descriptor for rules that deny everything but `grants`, a map from paths to rights.

    What is granted on the `forgetful` devices is left open.
    """
    handled = (1 << _RIGHTS_BY_ABI.get(abi, 16)) - 1
    attributes = pack("QQQ", handled, 0, _SCOPE_SOCKETS_AND_SIGNALS if abi >= SIGNAL_ABI else 0)
    rules = checked(libc.syscall(_CREATE_RULESET, attributes, c_size_t(len(attributes)), 0))
    for path, rights in grants.items():
        target = os.open(path, os.O_PATH)
        status = os.fstat(target)
        allowed = rights & handled & (-1 if S_ISDIR(status.st_mode) else _FILE_RIGHTS)
        checked(libc.syscall(_ADD_RULE, rules, _PATH_BENEATH, pack("=Qi", allowed, target), 0))
        if status.st_dev not in forgetful:
            os.close(target)
    return rules


def forgetful_devices() -> set[int]:
    """A rule is tied to an inode, and these make a new one for a file that nobody has open.

    WSL has Windows's drives on 9p.
    """
    devices = set()
    with open("/proc/self/mountinfo", "rb") as mounts:
        for line in mounts:
            if line.partition(b" - ")[2].startswith((b"9p ", b"proc ")):
                devices.add(os.makedev(*map(int, line.split()[2].split(b":"))))
    return devices


def restricting(rules: int) -> list[Step]:
    """Each use makes a new domain, which cannot trace or signal its siblings or its parent."""
    return [(libc.syscall, (_RESTRICT_SELF, rules, 0)), (os.close, (rules,))]
