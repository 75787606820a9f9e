"""Which files a program may use: one list of rules, which Landlock and bubblewrap each enforce."""

from __future__ import annotations

import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterator

    Rule = tuple[str, str]  # A path, and what may be done to it and to all that is beneath it.

READ, WRITE = "read", "write"

_SYSTEM = """
/lib /lib32 /lib64 /usr/lib /usr/lib32 /usr/lib64 /usr/local/lib /usr/local/lib64 /nix/store
/etc/ld.so.cache /etc/alternatives /etc/localtime /etc/mime.types /etc/os-release
/usr/share/zoneinfo /usr/share/fonts /usr/share/locale /usr/share/matplotlib
/dev/random /dev/urandom /sys/devices/system/cpu /proc/cpuinfo /proc/meminfo /proc/stat
"""
# conda spreads a package over these. Its `etc` may hold the user's variables.
_OF_CONDA = ("bin", "fonts", "include", "share")
# Libraries size their pools by these. Many test that one exists, and then fail if they cannot read it.
_GROUP_LIMITS = "cpu.max cpu.cfs_quota_us cpu.cfs_period_us memory.max memory.limit_in_bytes"
# Not all of the folder: its `net` and `mounts` tell of other processes and of the user's files.
OWN_PROCESS = [
    (f"/proc/self/{name}", READ)
    for name in "cgroup cmdline fd limits maps smaps stat statm status".split()  # noqa: SIM905
]


def task_rules(home: str, data: list[str]) -> list[Rule]:
    return [
        (os.path.join(home, "helpers"), READ),
        *((folder, READ) for folder in data),
        (os.path.join(home, "scratch"), WRITE),
        (os.devnull, WRITE),
    ]


def interpreter_rules() -> list[Rule]:
    """What this interpreter must read in order to start, and to import its installed packages."""
    paths = [
        *_SYSTEM.split(),
        *_group_limits(),
        sys.executable,
        os.path.join(sys.prefix, "pyvenv.cfg"),
        os.path.join(sys.base_prefix, "lib"),
        os.path.join(sys.base_prefix, "share/zoneinfo"),
        *import_path(),
    ]
    if os.path.isdir(os.path.join(sys.base_prefix, "conda-meta")):
        paths += [os.path.join(sys.base_prefix, name) for name in _OF_CONDA]
    paths += _shared_libraries(tuple(path + os.sep for path in paths))
    for folder in filter(holds_packages, import_path()):
        paths += _linked_packages(folder)
    return [(path, READ) for path in dict.fromkeys(paths) if os.path.exists(path)]


def import_path() -> list[str]:
    """`sys.path` without editable installs, each of which would expose a whole project."""
    library = os.path.dirname(os.__file__)
    return [it for it in sys.path if it == library or it.endswith("lib-dynload") or holds_packages(it)]


def holds_packages(folder: str) -> bool:
    return not {"site-packages", "dist-packages"}.isdisjoint(folder.split(os.sep))


def _shared_libraries(readable: tuple[str, ...]) -> Iterator[str]:
    """One by one, since a folder that the loader searches may be a project or a home too."""
    folders = [os.path.join(sys.prefix, "lib"), *os.environ.get("LD_LIBRARY_PATH", "").split(os.pathsep)]
    for name in _names_in("/etc/ld.so.conf.d"):
        folders += _lines_of(f"/etc/ld.so.conf.d/{name}")
    hidden = [it for it in folders if os.path.isabs(it) and not (it + os.sep).startswith(readable)]
    for folder in ("/etc/alternatives", *hidden):  # The first holds links, which may lead anywhere.
        paths = [os.path.join(folder, name) for name in _names_in(folder) if _is_library(name)]
        yield from filter(os.path.isfile, paths)


def _is_library(name: str) -> bool:
    """Such as libz.so, libz.so.1 or libblas.so.3-x86_64-linux-gnu."""
    _, found, rest = name.rpartition(".so")
    return bool(found) and (not rest or rest[0] == "-" or (rest[0] == "." and rest[1:2].isdigit()))


def _linked_packages(folder: str) -> Iterator[str]:
    """Some installers link each package to a cache, and some, such as uv, each file."""
    installed = set(_names_in(folder))
    for name in sorted(installed):
        path = os.path.join(folder, name)
        metadata = os.path.join(path, "METADATA")
        if name.endswith(".dist-info") and os.path.islink(metadata):
            wheel = os.path.dirname(os.path.dirname(os.path.join(path, os.readlink(metadata))))
            names = set(_names_in(wheel))
            yield from (
                [wheel] if names <= installed else (os.path.join(wheel, it) for it in names & installed)
            )
        elif os.path.islink(path):
            is_package = name.endswith(".dist-info") or os.path.isfile(os.path.join(path, "__init__.py"))
            if is_package or name.endswith((".py", ".so")):
                yield path


def _group_limits() -> Iterator[str]:
    for line in _lines_of("/proc/self/cgroup"):
        _, controllers, group = line.split(":", 2)
        for controller in {"", "cpu", "memory"}.intersection(controllers.split(",")):
            root = os.path.join("/sys/fs/cgroup", controller)
            for folder in {root, os.path.join(root, group.lstrip("/"))}:
                yield from (os.path.join(folder, name) for name in _GROUP_LIMITS.split())


def _names_in(folder: str) -> list[str]:
    try:
        return os.listdir(folder)
    except OSError:
        return []


def _lines_of(path: str) -> list[str]:
    try:
        with open(path, "rb") as file:
            return os.fsdecode(file.read()).splitlines()
    except OSError:
        return []
