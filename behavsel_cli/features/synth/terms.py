"""Python's integers and booleans as Z3 terms, and asking Z3 under a time limit."""

import operator
from functools import reduce
from time import monotonic
from typing import Any

import z3

from behavsel_cli.features.synth.stops import UndecidedError
from behavsel_cli.model.values import render

Term = Any  # Z3 has no type annotations.

_MOST_FACTORS = 256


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


def floor_divide(left: Term, right: Term) -> Term:
    return z3.If(right > 0, left / right, -left / -right)


def modulo(left: Term, right: Term) -> Term:
    """SMT-LIB's remainder is never negative. Python's has the divisor's sign."""
    return z3.If(right > 0, left % right, -(-left % -right))


def builtin(name: str, values: list[Term]) -> Term | None:
    match name, values:
        case "abs", [value]:
            return z3.Abs(as_int(value))
        case "int", [value]:
            return as_int(value)
        case "bool", [value]:
            return truth(value)
        case "min" | "max", [_, _, *_]:
            beats = operator.lt if name == "min" else operator.gt
            return reduce(lambda best, new: choose(beats(as_int(new), as_int(best)), new, best), values)
    return None


def known(term: Term) -> int | None:
    """The term's value, if it plainly has just one."""
    term = z3.simplify(term)
    if z3.is_int_value(term):
        return int(term.as_long())
    return True if z3.is_true(term) else False if z3.is_false(term) else None


class Products:
    """Multiplies within a bound. Z3 expands products in our own process, where no limit would stop it."""

    def __init__(self) -> None:
        self._factors: dict[int, tuple[Term, int]] = {}  # By id, which is unique while the term is kept.

    def of(self, terms: list[Term]) -> Term | None:
        """None if the product has too many factors."""
        if sum(map(self._count, terms)) > _MOST_FACTORS:
            return None
        return z3.Product(*terms) if len(terms) > 1 else terms[0] if terms else z3.IntVal(1)

    def _count(self, term: Term) -> int:
        waiting = [term]  # A loop's terms are too deep for recursion.
        while waiting:
            last = waiting[-1]
            parts = last.children()[z3.is_mod(last) :]  # A remainder is no larger than its divisor.
            if new := [part for part in parts if part.get_id() not in self._factors]:
                waiting += new
                continue
            counts = [self._factors[part.get_id()][1] for part in parts]
            self._factors[last.get_id()] = last, sum(counts) if z3.is_mul(last) else max(counts, default=1)
            waiting.pop()
        return self._factors[term.get_id()][1]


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
