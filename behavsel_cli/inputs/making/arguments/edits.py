"""Small changes to a list, a mapping or a number. One that a table lists twice is twice as likely."""

from collections.abc import Callable
from dataclasses import dataclass
from random import Random
from typing import Any


@dataclass
class ItemEdits:
    """Each changes `items` in place, at two random positions."""

    rng: Random
    items: list[Any]
    at: int
    other: int
    new_item: Callable[[], Any]
    changed_item: Callable[[Any], Any]

    def delete(self) -> None:
        del self.items[self.at]

    def insert(self) -> None:
        self.items.insert(self.rng.randint(0, len(self.items)), self.new_item())

    def duplicate(self) -> None:
        self.items.insert(self.other, self.items[self.at])

    def overwrite(self) -> None:
        self.items[self.at] = self.items[self.other]

    def swap(self) -> None:
        items = self.items
        items[self.at], items[self.other] = items[self.other], items[self.at]

    def cut(self) -> None:
        items, at = self.items, self.at
        items[:] = self.rng.choice((items[:at], items[at:], [items[at]]))

    def reverse_rotate_or_mirror(self) -> None:
        items, at = self.items, self.at
        items[:] = self.rng.choice((items[::-1], items[at:] + items[:at], items[: at + 1] + items[at::-1]))

    def shuffle(self) -> None:
        self.rng.shuffle(self.items)

    def change(self) -> None:
        self.items[self.at] = self.changed_item(self.items[self.at])

    def insert_here(self) -> None:
        self.items.insert(self.at, self.new_item())

    def share_value(self) -> None:
        """For a mapping's pairs."""
        self.items[self.at] = (self.items[self.at][0], self.rng.choice(self.items)[1])
        self.shuffle()


LIST_EDITS = (
    ItemEdits.delete,
    ItemEdits.insert,
    ItemEdits.duplicate,
    ItemEdits.overwrite,
    ItemEdits.swap,
    ItemEdits.cut,
    ItemEdits.reverse_rotate_or_mirror,
    ItemEdits.shuffle,
    *[ItemEdits.change] * 3,
)
MAPPING_EDITS = (ItemEdits.insert_here, ItemEdits.delete, ItemEdits.share_value, *[ItemEdits.change] * 2)


def nudged_integer(rng: Random, value: int) -> int:
    return rng.choice((value + 1, value - 1, value + 2, value - 2, value * 2, value // 2, -value, 0, 1, 2))


def nudged_float(rng: Random, value: float) -> float:
    return rng.choice(
        (value + 1, value - 1, value / 2, value * 2, -value, 0.0, value // 1, round(value + 0.5, 9))
    )


def edited_digits(rng: Random, digits: str) -> int:
    at = rng.randrange(len(digits))
    one_replaced = digits[:at] + rng.choice(digits) + digits[at + 1 :]
    return int(rng.choice((digits[at:], digits[: at + 1], digits[::-1], one_replaced, digits[0] * (at + 1))))
