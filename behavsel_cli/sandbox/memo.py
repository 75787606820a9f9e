"""Remembers the children's replies, so that a later command can skip an identical run."""

import os
import sys
from binascii import a2b_base64, b2a_base64
from collections.abc import Iterator, Sequence
from dataclasses import replace
from hashlib import sha256
from pathlib import Path
from typing import Any

from behavsel_cli.model.programs import RunSettings
from behavsel_cli.sandbox.connection import Reply
from behavsel_cli.sandbox.launch import interpreter
from behavsel_cli.sandbox.setup import Setup
from behavsel_cli.version import __version__

LARGEST_MEMO = 32 << 20


class Memo:
    """`runs` is plain JSON: the replies of one program to one list of calls, by a digest of both."""

    def __init__(self, runs: dict[str, Any] | None = None) -> None:
        self.runs = runs or {}
        self.missed = 0
        self._room = LARGEST_MEMO

    def recall(self, key: str) -> list[Reply]:
        try:
            return [_reply(*parts) for parts in self.runs[key]]
        except (KeyError, TypeError, ValueError):
            self.missed += 1
            return []

    def keep(self, key: str, replies: list[Reply]) -> None:
        self._room -= sum(len(reply.report) + len(reply.output) for reply in replies)
        if self._room > 0:
            self.runs[key] = [[*it[:3], *(b2a_base64(part).decode() for part in it[3:])] for it in replies]


def _reply(status: int, exit_code: int, step: int, report: str, output: str, timings: str) -> Reply:
    return Reply(int(status), int(exit_code), int(step), *map(a2b_base64, (report, output, timings)))


def digest(value: object) -> str:
    return sha256(ascii(value).encode()).hexdigest()


def surroundings_key(setup: Setup, settings: RunSettings) -> str:
    """Changes with anything that replies depend on, besides the program, the calls and their limits."""
    python = Path(interpreter(settings))
    libraries = [python, *python.parent.parent.glob("lib*/python*/*-packages")]
    libraries += [Path(entry) for entry in sys.path if entry.endswith("-packages")]
    stamps = [_stamp(path) for path in (*libraries, *_files_in(setup.data))]
    return digest((__version__, setup, replace(settings, jobs=None), stamps))


def _files_in(folders: Sequence[Path]) -> Iterator[Path]:
    for folder in folders:
        for parent, _, names in os.walk(folder):
            yield from (Path(parent, name) for name in sorted(names))


def _stamp(path: Path) -> tuple[str, int, int] | None:
    return (str(path), path.stat().st_size, path.stat().st_ctime_ns) if path.exists() else None
