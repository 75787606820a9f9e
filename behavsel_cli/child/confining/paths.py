"""What an interpreter must read in order to import its installed packages."""

from __future__ import annotations

import os
import sys

SYSTEM = (
    "/lib /lib32 /lib64 /usr/lib /usr/lib32 /usr/lib64 /usr/local/lib /usr/local/lib64 /nix/store "
    "/usr/share/zoneinfo /usr/share/fonts /usr/share/locale /usr/share/matplotlib /etc/ld.so.cache "
    "/etc/localtime /etc/mime.types /dev/random /dev/urandom /sys/devices/system/cpu "
    "/proc/cpuinfo /proc/meminfo"
)


def import_path() -> list[str]:
    """`sys.path` without editable installs, each of which would expose a whole project."""
    library = os.path.dirname(os.__file__)
    return [
        entry
        for entry in sys.path
        if entry == library or {"site-packages", "dist-packages", "lib-dynload"} & set(entry.split(os.sep))
    ]


def readable_paths() -> list[str]:
    beside = [os.path.join(sys.base_prefix, name) for name in ("lib", "share/zoneinfo")]
    # A venv may share its folder with a project, so of its `lib` only shared libraries (MKL's) are taken.
    own = os.path.join(sys.prefix, "lib")
    if sys.prefix != sys.base_prefix and os.path.isdir(own):
        beside += [os.path.join(own, name) for name in os.listdir(own) if "so" in name.split(".")[1:]]
    return [path for path in (*SYSTEM.split(), *beside, *import_path()) if os.path.exists(path)]
