"""Keeps huge results from using up our own memory and time."""

import os
from collections.abc import Callable
from dataclasses import dataclass, field

from behavsel_cli.errors import BehavselError
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.values import Record

SMALL = 1 << 16  # Bytes that are not worth counting.
_ITEMS_PER_PROGRAM = 16_000_000
_BYTES_PER_ITEM = 100  # Of our memory, once decoded and compared, with some to spare.


@dataclass
class RunQuota:
    """What all the programs of a run have sent that was large, and is held whole."""

    held: set[bytes] = field(default_factory=set)
    items: int = 0

    def hold(self, result: bytes, items: int) -> None:
        if result in self.held:
            return
        self.held.add(result)
        self.items += items
        if self.items * _BYTES_PER_ITEM > os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE"):
            raise BehavselError(
                f"The results hold about {self.items:,} items so far, too many to compare in this machine's "
                "memory. Give smaller inputs, or fewer."
            )


@dataclass
class ProgramQuota:
    """One program's share. It depends on no other program, so neither do the clusters."""

    run: RunQuota
    items: int = 0

    def admit(self, result: bytes, read: Callable[[bytes], Outcome], needed_whole: bool) -> Outcome:
        if len(result) < SMALL:
            return read(result)
        items = max(len(result) // 8, result.count(b",") + 4 * result.count(b"["))
        self.items += items
        if needed_whole or self.items <= _ITEMS_PER_PROGRAM:
            self.run.hold(result, items)
            return read(result)
        from hashlib import sha256

        digest = sha256(result.rstrip()).hexdigest()
        return Outcome(Kind.VALUE, Record("huge", digest, f"<{len(result)} bytes, SHA-256 {digest}>"))
