"""Writing a file so that nobody sees half of it."""

import io
import os
import sys
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path


def own_descriptor(path: Path) -> int | None:
    """The descriptor that the shell opened for this path, as for /dev/stdout or /dev/fd/3."""
    numbered = path.name.isdecimal() and os.path.realpath(path.parent) == os.path.realpath("/dev/fd")
    for descriptor in [int(path.name)] if numbered else [1, 2]:
        with suppress(OSError, OverflowError):
            if os.path.samestat(path.stat(), os.fstat(descriptor)):
                return descriptor
    return None


def is_stream(path: Path) -> bool:
    """Standard output, a pipe or a device: written once, and never read back or replaced."""
    return own_descriptor(path) is not None or (path.exists() and not path.is_file())


def open_stream(path: Path) -> int:
    """Opening /dev/stdout anew would not move the shell's position in a file, so lines would overlap."""
    descriptor = own_descriptor(path)
    if descriptor is None:
        return os.open(path, os.O_WRONLY | os.O_APPEND)
    sys.stdout.flush()
    sys.stderr.flush()
    return os.dup(descriptor)


def write_atomically(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    pieces = [data] if isinstance(data, bytes) else data
    if is_stream(path):
        with open(open_stream(path), "wb") as stream:
            stream.writelines(pieces)
        return
    target = path.resolve()
    draft = target.with_name(f".behavsel-{os.urandom(6).hex()}.tmp")
    try:
        target.parent.mkdir(parents=True, exist_ok=True)
        with draft.open("xb") as stream:
            if target.exists():
                os.fchmod(stream.fileno(), target.stat().st_mode & 0o777)
            stream.writelines(pieces)
        draft.replace(target)
    except OSError as error:
        raise OSError(error.errno, error.strerror, str(path)) from error
    finally:
        if draft.exists():
            draft.unlink()


def write_source(path: Path, source: str) -> None:
    """In the encoding that its coding line names, if it has one."""
    from tokenize import detect_encoding

    encoding, _ = detect_encoding(io.BytesIO(source.encode(errors="replace")).readline)
    write_atomically(path, source.encode(encoding, "backslashreplace"))
