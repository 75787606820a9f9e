"""Python's integers and booleans as Z3 terms, and asking Z3 under a time limit."""

from time import monotonic
from typing import Any

import z3

from behavsel_cli.model.values import render
from behavsel_cli.synth.stops import UndecidedError

Term = Any  # Z3 has no type annotations.


class UntranslatableError(UndecidedError):
    def __str__(self) -> str:
        return f"Z3 can't be given this exactly: {self.args[0]}"


def constant(value: Any) -> Term:
    if type(value) not in (bool, int):
        raise UntranslatableError(f"{render(value, 40)} is not an integer or a boolean")
    return z3.BoolVal(value) if type(value) is bool else z3.IntVal(value)


def as_int(term: Term) -> Term:
    return z3.If(term, z3.IntVal(1), z3.IntVal(0)) if z3.is_bool(term) else term


def truth(term: Term) -> Term:
    return term if z3.is_bool(term) else term != 0


def choose(condition: Term, then: Term, otherwise: Term) -> Term:
    if then is otherwise:
        return then
    if z3.is_bool(then) and z3.is_bool(otherwise):
        return z3.If(condition, then, otherwise)
    return z3.If(condition, as_int(then), as_int(otherwise))


def known(term: Term) -> int | None:
    """The term's value, if it plainly has just one."""
    term = z3.simplify(term)
    if z3.is_int_value(term):
        return int(term.as_long())
    return True if z3.is_true(term) else False if z3.is_false(term) else None


def solve(constraints: list[Term], until: float) -> Any:
    """A model, or None if there is none."""
    solver = z3.Solver()
    solver.set(timeout=min(max(1, int((until - monotonic()) * 1000)), 2**31))
    solver.add(*constraints)
    answer = solver.check()
    if answer == z3.unknown:
        reason = solver.reason_unknown()
        if "keyboard" in reason or (reason == "canceled" and monotonic() < until - 0.01):
            raise KeyboardInterrupt  # Z3 takes Ctrl-C for itself while it works.
        raise UndecidedError(f"Z3 did not decide ({reason})")
    return solver.model() if answer == z3.sat else None


def value_in(model: Any, term: Term) -> int:
    value = known(model.eval(term, model_completion=True))
    assert value is not None
    return value
