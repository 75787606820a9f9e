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
    "__call__": "it({})",
    "__next__": "next(it)",
    "__bool__": "bool(it)",
    "__str__": "str(it)",
    "__neg__": "-it",
    "__abs__": "abs(it)",
}
# Their arguments are those of a second object's constructor.
BINARY_OPERATORS = {
    "__add__": "+",
    "__sub__": "-",
    "__mul__": "*",
    "__eq__": "==",
    "__lt__": "<",
    "__le__": "<=",
}


class MethodCall(NamedTuple):
    name: str
    arguments: Arguments | None  # None for a property or an attribute.

    def text(self, entry: str | None, limit: int | None) -> str:
        if self.arguments is None:
            return f"it.{self.name}"
        if self.name in BINARY_OPERATORS:
            return f"it {BINARY_OPERATORS[self.name]} {self.arguments.text(entry, limit)}"
        if self.name == "__call__":
            return self.arguments.text("it", limit)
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
        return "; ".join([made, *(step.text(entry, limit) for step in self.steps)])

    @cached_property
    def packed(self) -> tuple[bytes, frozenset[str]]:
        def plain(arguments: Arguments | None) -> object:
            return arguments and (arguments.args, arguments.kwargs)

        steps = [(step.name, plain(step.arguments), step.name in BINARY_OPERATORS) for step in self.steps]
        return Arguments((plain(self.construction), steps, self.trial)).packed
