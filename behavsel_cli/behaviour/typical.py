"""The member that best stands for a cluster."""

from collections import Counter
from collections.abc import Hashable, Mapping
from typing import Any

from behavsel_cli.behaviour.results import Results
from behavsel_cli.model.values import Alias


def typical_member(programs: Mapping[int, Hashable], results: Results) -> int:
    """Of those that return the commonest types, the program written most often, then the smallest index.

    Members agree on the inputs tried, but a test can still tell a tuple from a list, and an odd one out
    more often hides a fault. `programs` maps each member to a key that its copies share.
    """
    one_of_each = {program: index for index, program in programs.items()}
    types = {
        key: tuple([_type(it.value) for it in results.row_of(index)]) for key, index in one_of_each.items()
    }
    copies = Counter(programs.values())
    alike = Counter(types[program] for program in programs.values())
    return min(programs, key=lambda index: (-alike[types[programs[index]]], -copies[programs[index]], index))


def _type(value: Any) -> Any:
    if type(value) in (list, tuple) and value:
        return type(value), type(value[0])
    return value.name if type(value) is Alias else type(value)
