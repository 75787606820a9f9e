"""A sequence of calls on one new object."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from behavsel_cli.model.calls import Arguments, Call
from behavsel_cli.model.values import render

# The special methods that are part of a class's public face, and how they are written.
OPERATORS = {
    "__len__": "len(it)",
    "__iter__": "list(it)",
    "__contains__": "{} in it",
    "__getitem__": "it[{}]",
    "__setitem__": "it[{}] = {}",
    "__delitem__": "del it[{}]",
}


class MethodCall(NamedTuple):
    name: str
    arguments: Arguments | None  # None for a property.

    def text(self, limit: int | None) -> str:
        if self.arguments is None:
            return f"it.{self.name}"
        if self.name in OPERATORS:
            return OPERATORS[self.name].format(*(render(value, limit) for value in self.arguments.args))
        return self.arguments.text(f"it.{self.name}", limit)


@dataclass(frozen=True, eq=False)
class MethodCalls(Call):
    noun = "sequence"

    construction: Arguments | None  # None asks which methods there are.
    steps: tuple[MethodCall, ...] = ()
    trial: bool = False  # Asks only which of the steps work.

    def text(self, entry: str | None, limit: int | None = None) -> str:
        made = f"it = {(self.construction or Arguments()).text(entry, limit)}"
        return "; ".join([made, *(step.text(limit) for step in self.steps)])

    @cached_property
    def packed(self) -> tuple[bytes, frozenset[str]]:
        def plain(arguments: Arguments | None) -> object:
            return arguments and (arguments.args, arguments.kwargs)

        steps = [(step.name, plain(step.arguments)) for step in self.steps]
        return Arguments((plain(self.construction), steps, self.trial)).packed
