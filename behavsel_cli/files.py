"""Writing a file so that nobody sees half of it."""

import io
import os
from collections.abc import Iterable
from pathlib import Path


def write_atomically(path: Path, content: str | bytes | Iterable[bytes]) -> None:
    data = content.encode(errors="backslashreplace") if isinstance(content, str) else content
    pieces = [data] if isinstance(data, bytes) else data
    if path.exists() and not path.is_file():
        path.write_bytes(b"".join(pieces))  # A device or pipe, such as /dev/stdout, must not be replaced.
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
