"""Bounds on what is read: above anything real, and below what would stall or exhaust a machine."""

from typing import Any

MEGABYTE = 1 << 20
LARGEST_TEXT = 64 * MEGABYTE
LARGEST_YAML = 16 * MEGABYTE  # It is read far more slowly than JSON.
LARGEST_SOURCE = 8 * MEGABYTE  # A syntax tree takes a hundred times the memory of its text.
LARGEST_STATEMENT = MEGABYTE  # Real ones take a few thousand characters.
MOST_INPUTS = 1_000_000
DEEPEST_NESTING = 100
MOST_EXPANDED_ITEMS = 10_000_000
CHARACTERS_PER_ITEM = 8

TOO_DEEP = f"the value is nested more than {DEEPEST_NESTING} levels deep, which is the limit"
TOO_LONG = "a number has more digits than the limit of about 100,000"


class ReadError(Exception):
    """Text that can't be taken as meant. Whoever knows the file and line adds them."""


class Allowance:
    """How much one file may still grow through aliases, variables, repetition and ranges."""

    def __init__(self) -> None:
        self._left = MOST_EXPANDED_ITEMS

    def spend(self, items: int) -> None:
        if items > self._left:
            raise ReadError(
                f"aliases, loops or repetition expand the file past the limit of {MOST_EXPANDED_ITEMS:,} "
                "items; use fewer or smaller values"
            )
        self._left -= max(items, 0)


def checked_size(value: Any) -> int:
    """The number of items in a value, which must not be nested too deeply."""
    size, level = 0, [value]
    for _ in range(DEEPEST_NESTING + 1):
        size += len(level)
        below: list[Any] = []
        for item in level:
            if isinstance(item, int):
                size += item.bit_length() // 64
            elif isinstance(item, str | bytes):
                size += len(item) // CHARACTERS_PER_ITEM
            elif isinstance(item, list | tuple | set | frozenset):
                below += item
            elif isinstance(item, dict):
                below += [*item, *item.values()]
        if not below:
            return size
        level = below
    raise ReadError(TOO_DEEP)
