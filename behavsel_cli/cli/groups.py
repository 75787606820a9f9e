"""Lets commands share groups of options, so that each option is declared once."""

from collections.abc import Callable, Iterator
from functools import wraps
from inspect import Parameter, signature
from typing import Any, get_args

from typer.core import TyperCommand

Command = Callable[..., None]
Values = dict[str, Any]


class GroupedCommand(TyperCommand):
    """Lists options under their groups' headings. Typer does so only through Rich, which is slow to load."""

    def format_options(self, ctx: Any, formatter: Any) -> None:
        sections: dict[str, list[tuple[str, str]]] = {"Arguments": []}
        for parameter in self.get_params(ctx):
            if record := parameter.get_help_record(ctx):
                usual = "Arguments" if parameter.param_type_name == "argument" else "Options"
                sections.setdefault(getattr(parameter, "rich_help_panel", None) or usual, []).append(record)
        for heading, records in sections.items():
            if records:
                with formatter.section(heading):
                    formatter.write_dl(records)


def options_of(*groups: type) -> Iterator[Parameter]:
    """A group is a class whose annotations are options, and whose docstring heads them in the help."""
    for group in groups:
        for name, annotation in group.__annotations__.items():
            get_args(annotation)[1].rich_help_panel = group.__doc__
            yield Parameter(name, Parameter.KEYWORD_ONLY, default=getattr(group, name), annotation=annotation)


def with_groups(without: str = "", **groups: tuple[type, ...]) -> Callable[[Command], Command]:
    """Replaces each named parameter of a command with its groups' options, other than `without`.

    The command receives their values as a dict.
    """

    def decorate(command: Command) -> Command:
        members = {
            name: [option for option in options_of(*classes) if option.name not in without.split()]
            for name, classes in groups.items()
        }
        options = [
            option.replace(kind=Parameter.KEYWORD_ONLY)
            for parameter in signature(command).parameters.values()
            for option in members.get(parameter.name, [parameter])
        ]

        @wraps(command)
        def expanded(**values: Any) -> None:
            grouped = {name: {it.name: values.pop(it.name) for it in members[name]} for name in groups}
            command(**values, **grouped)

        expanded.__signature__ = signature(command).replace(parameters=options)  # type: ignore[attr-defined]
        expanded.__annotations__ = {option.name: option.annotation for option in options}
        return expanded

    return decorate
