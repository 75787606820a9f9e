"""The clustering rule itself, shared by the command and the Python API."""

from collections.abc import Hashable, Iterable, Sequence


def group_equal(signatures: Iterable[tuple[int, Hashable]]) -> list[list[int]]:
    """Indices with equal signatures, ascending. Largest group first, ties by smallest index."""
    groups: dict[Hashable, list[int]] = {}
    for index, signature in signatures:
        groups.setdefault(signature, []).append(index)
    return sorted(map(sorted, groups.values()), key=lambda members: (-len(members), members[0]))


def first_of_each(groups: Iterable[Sequence[int]], budget: int) -> list[int]:
    if budget < 0:
        raise ValueError("the budget cannot be negative")
    return [members[0] for members in groups][:budget]
