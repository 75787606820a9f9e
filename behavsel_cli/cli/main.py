"""The entry point. It imports little, so that an early Ctrl-C gives no traceback."""

import gc
import io
import os
import sys

_LONGEST_INTEGER = 100_000


def _open_closed_streams() -> None:
    """After `2>&-`, a file or a pipe to a server would otherwise take the stream's descriptor."""
    for name, mode in (("stdin", "r"), ("stdout", "w"), ("stderr", "w")):
        if getattr(sys, name) is None:
            setattr(sys, name, open(os.devnull, mode))  # noqa: SIM115


def main() -> None:
    if sys.platform == "win32" or not hasattr(os, "fork"):
        from behavsel_cli.errors import ON_WINDOWS

        print(f"Error: {ON_WINDOWS}", file=sys.stderr)
        sys.exit(3)
    sys.set_int_max_str_digits(_LONGEST_INTEGER)
    gc.set_threshold(50_000, 20, 100)  # Runs make many small records and few cycles.
    _open_closed_streams()
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        from behavsel_cli.cli.app import run

        sys.exit(run())
    except KeyboardInterrupt:
        sys.exit(130)
    except OSError:  # Even the message about a failure could not be written.
        os._exit(3)
    finally:
        gc.freeze()  # Spares the interpreter a last collection.
