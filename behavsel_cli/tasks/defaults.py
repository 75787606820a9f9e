"""Lets a task's own fields stand in for the options that were not given."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any, TypeVar

from behavsel_cli.tasks.options import Sources

Options = TypeVar("Options", bound=Sources)


def with_defaults(options: Options, defaults: Mapping[str, Any]) -> Options:
    unset = {name for name, value in vars(options).items() if value is None or value is False}
    return replace(options, **{name: it for name, it in defaults.items() if name in unset and it is not None})
