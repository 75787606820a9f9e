"""System call filters, compiled by libseccomp.

The server's filter is a list of what is allowed, so calls that newer kernels add are closed too.
Each child adds a short one that takes away what only the server needs.
"""

from __future__ import annotations

import ctypes
import errno
import mmap
import os
from struct import pack

from .kernel import PR_SET_SECCOMP, NoBoundaryError, prctl

TYPE_CHECKING = False
if TYPE_CHECKING:
    from ..protocol import Step

_ALLOW, _ERRNO = 0x7FFF0000, 0x00050000
_DENY = _ERRNO | errno.EPERM
_PRETEND = _ERRNO  # Does nothing, and reports success.
_MASKED_EQUAL = 7
_OPTIMISE, _BINARY_TREE = 8, 2
_MODE_FILTER = 2
_WORD = 0xFFFFFFFF
_CLONE_THREAD, _CLONE_NAMESPACES = 0x10000, 0x7E020000
_CLONE_FLAGS_AT = 1 if os.uname().machine.startswith("s390") else 0
_SHARED_ANONYMOUS = mmap.MAP_SHARED | mmap.MAP_ANONYMOUS

_ALWAYS = """
read readv pread64 preadv preadv2 write writev pwrite64 pwritev pwritev2 lseek _llseek close close_range
dup dup2 dup3 pipe pipe2 open openat creat stat lstat fstat newfstatat statx statfs fstatfs stat64 lstat64
fstat64 fstatat64 access faccessat faccessat2 readlink readlinkat getdents getdents64 getcwd chdir fchdir
rename renameat renameat2 unlink unlinkat rmdir symlink symlinkat ftruncate fsync fdatasync fadvise64
mmap mmap2 munmap mremap mprotect brk madvise msync mincore membarrier
futex futex_time64 set_robust_list set_tid_address rseq sched_yield sched_getaffinity sched_getparam
sched_getscheduler sched_get_priority_min sched_get_priority_max getpriority getcpu arch_prctl
rt_sigaction rt_sigprocmask rt_sigreturn rt_sigpending rt_sigsuspend rt_sigtimedwait sigaltstack
restart_syscall pause alarm setitimer getitimer nanosleep clock_nanosleep clock_gettime clock_gettime64
clock_getres gettimeofday time times getrusage getrlimit ugetrlimit setrlimit sysinfo uname getrandom
poll ppoll select pselect6 epoll_create epoll_create1 epoll_ctl epoll_wait epoll_pwait epoll_pwait2
eventfd2 getsockname getpeername getsockopt sendto recvfrom shutdown
getpid getppid gettid getuid geteuid getgid getegid getresuid getresgid getgroups getpgid getpgrp getsid
exit exit_group wait4 waitid kill tkill tgkill prctl
landlock_create_ruleset landlock_add_rule landlock_restrict_self
"""
# Everything else fails as "not implemented", which makes libraries fall back; these get a truer message.
_FORBIDDEN = "socket execve chmod fchmod fchmodat chown fchown fchownat utimensat truncate link linkat"
# Older releases of libseccomp lack these names.
_NEWER = {"landlock_create_ruleset": 444, "landlock_add_rule": 445, "landlock_restrict_self": 446}
_IOCTLS = (0x5401, 0x5413, 0x541B, 0x5421, 0x5450, 0x5451)  # Terminal queries and descriptor flags.
_FCNTLS = (0, 1, 2, 3, 4, 5, 1030)  # Duplicating, flags and asking after a lock: no leases or signal owners.
# Databases take these locks, which bind only other processes. A real one could stall those.
_RECORD_LOCKS = (6, 7)


class _Program(ctypes.Structure):
    _fields_ = (("length", ctypes.c_ushort), ("instructions", ctypes.c_char_p))


class Filter:
    def __init__(self, default: int) -> None:
        try:
            self._library = ctypes.CDLL("libseccomp.so.2")
        except OSError:
            raise NoBoundaryError("libseccomp is not installed (package libseccomp2 or libseccomp)") from None
        self._library.seccomp_init.restype = ctypes.c_void_p
        self._context = ctypes.c_void_p(self._library.seccomp_init(default))

    def add(self, action: int, names: str, *conditions: tuple[int, int, int]) -> None:
        """A condition is an argument's position, a mask, and the value that the masked argument has."""
        packed = b"".join(pack("IIQQ", at, _MASKED_EQUAL, mask, value) for at, mask, value in conditions)
        for name in names.split():
            number = _NEWER.get(name) or self._library.seccomp_syscall_resolve_name(name.encode())
            if number >= 0 and self._library.seccomp_rule_add_array(
                self._context, action, number, len(conditions), packed
            ):
                raise OSError(f"libseccomp refused a rule for {name}")

    def compile(self) -> None:
        self._library.seccomp_attr_set(self._context, _OPTIMISE, _BINARY_TREE)
        reader, writer = os.pipe()
        failed = self._library.seccomp_export_bpf(self._context, writer)
        os.close(writer)
        code = os.read(reader, 1 << 16)
        os.close(reader)
        self._library.seccomp_release(self._context)
        if failed:
            raise OSError("libseccomp could not compile the filter")
        self._program = ctypes.byref(_Program(len(code) // 8, code))

    def loading(self) -> Step:
        return prctl(PR_SET_SECCOMP, _MODE_FILTER, self._program)


def server_filter() -> Filter:
    rules = Filter(_ERRNO | errno.ENOSYS)
    rules.add(_ALLOW, _ALWAYS)
    rules.add(_DENY, _FORBIDDEN)
    rules.add(_PRETEND, "sched_setaffinity")  # LLVM's OpenMP aborts if this fails.
    rules.add(_ALLOW, "clone", (_CLONE_FLAGS_AT, _CLONE_NAMESPACES, 0))
    rules.add(_ALLOW, "prlimit64", (0, _WORD, 0))
    # asyncio needs a connected pair. A datagram pair could be pointed at any named socket.
    rules.add(_ALLOW, "socketpair", (0, _WORD, 1), (1, 0xF, 1))
    # Folders stay open to their owner, so that the scratch folder can be measured and emptied.
    rules.add(_ALLOW, "mkdir", (1, 0o700, 0o700))
    rules.add(_ALLOW, "mkdirat", (2, 0o700, 0o700))
    rules.add(_ALLOW, "umask", (0, 0o700, 0))
    for request in _IOCTLS:
        rules.add(_ALLOW, "ioctl", (1, _WORD, request))
    for command in _FCNTLS:
        rules.add(_ALLOW, "fcntl fcntl64", (1, _WORD, command))
    for command in _RECORD_LOCKS:
        rules.add(_PRETEND, "fcntl fcntl64", (1, _WORD, command))
    rules.compile()
    return rules


def child_filter(signals_scoped: bool, truncation_covered: bool) -> Filter:
    rules = Filter(_ALLOW)
    rules.add(_DENY, "clone", (_CLONE_FLAGS_AT, _CLONE_THREAD, 0))
    rules.add(_DENY, "prctl landlock_create_ruleset landlock_add_rule")
    # All of such memory stays in use while one page is mapped, and the cap would count only that page.
    rules.add(_DENY, "mmap mmap2", (3, _SHARED_ANONYMOUS, _SHARED_ANONYMOUS))
    if not signals_scoped:
        rules.add(_DENY, "kill tkill tgkill")
    if not truncation_covered:
        for mode in (os.O_RDONLY, os.O_ACCMODE):  # Neither asks Landlock for the right to write.
            rules.add(_DENY, "open", (1, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
            rules.add(_DENY, "openat", (2, os.O_ACCMODE | os.O_TRUNC, mode | os.O_TRUNC))
    rules.compile()
    return rules
