"""Lets commands share groups of options, so that each option is declared once."""

from collections.abc import Callable
from functools import wraps
from inspect import Parameter, signature
from typing import Any

Command = Callable[..., None]


def with_groups(without: tuple[str, ...] = (), **groups: Callable[..., Any]) -> Callable[[Command], Command]:
    """Replaces each named parameter of a command with its group's parameters, other than `without`.

    A group is a function from options to a record. The command receives the record.
    """

    def decorate(command: Command) -> Command:
        members = {
            name: [option for option in signature(group).parameters.values() if option.name not in without]
            for name, group in groups.items()
        }
        options = [
            option.replace(kind=Parameter.KEYWORD_ONLY)
            for parameter in signature(command).parameters.values()
            for option in members.get(parameter.name, [parameter])
        ]

        @wraps(command)
        def expanded(**values: Any) -> None:
            records = {
                name: group(**{option.name: values.pop(option.name) for option in members[name]})
                for name, group in groups.items()
            }
            command(**values, **records)

        expanded.__signature__ = signature(command).replace(parameters=options)  # type: ignore[attr-defined]
        expanded.__annotations__ = {option.name: option.annotation for option in options}
        return expanded

    return decorate
