"""Checks the options of the runner."""

import os
import re

from behavsel_cli.errors import UsageError
from behavsel_cli.model.programs import Isolation, RunSettings
from behavsel_cli.tasks.options import check_number, chosen

_SMALLEST_MEMORY = 16 << 20
_SHORTEST_TIMEOUT = 0.001


def run_settings(
    timeout: float | None,
    full_timeouts: bool,
    memory: int | str | None,
    jobs: int | None,
    seed: int,
    python: str | os.PathLike[str] | None,
    isolation: str,
) -> RunSettings:
    if timeout is not None:
        check_number("timeout", timeout, least=_SHORTEST_TIMEOUT, whole=False)
    if jobs is not None:
        check_number("jobs", jobs, least=1)
    return RunSettings(
        timeout,
        None if memory is None else _size(str(memory)),
        jobs,
        seed,
        None if python is None else os.fspath(python),
        chosen("isolation", isolation, Isolation),
        full_timeouts,
    )


def _size(text: str) -> int:
    parts = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*(?:([KMGT])I?)?B?", text.strip().upper())
    size = int(float(parts[1]) * 1024 ** " KMGT".index(parts[2] or " ")) if parts else 0
    if not _SMALLEST_MEMORY <= size < 1 << 60:
        raise UsageError(f"--memory {text}: give a size of 16M or more with its unit, such as 512M or 2GiB.")
    return size
