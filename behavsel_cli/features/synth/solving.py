"""Solves for a sketch's holes with Z3, preferring fills in the same order as enumeration."""

import math
from itertools import product
from time import monotonic
from typing import Any

import z3

from behavsel_cli.features.synth.records import Answered, Engine, HoleKind, Proposal, Sketch
from behavsel_cli.features.synth.sketch import MOST_OPTIONS
from behavsel_cli.features.synth.stops import UndecidedError
from behavsel_cli.features.synth.terms import (
    Term,
    UntranslatableError,
    as_int,
    choose,
    constant,
    solve,
    value_in,
)
from behavsel_cli.features.synth.translate import Scope, translate
from behavsel_cli.model.cases import Relation

_MOST_VARIANTS = 256
_SHRINKING_SECONDS = 2.0


class Solving:
    def __init__(self, sketch: Sketch, entry: str) -> None:
        self._sketch, self._entry = sketch, entry
        self._choices = [z3.Int(f"hole{place}") for place in range(len(sketch.holes))]
        self._constraints: list[Term] = []
        self._holes: Scope = {}
        self._examples: set[Answered] = set()
        for place, (hole, choice) in enumerate(zip(sketch.holes, self._choices, strict=True)):
            allowed = sketch.integers if hole.kind is HoleKind.INTEGER else range(len(hole.values))
            self._constraints += [choice >= allowed.start, choice < allowed.stop]
            if len(hole.values) > MOST_OPTIONS and type(hole.values[0]) is int:
                raise UntranslatableError(f"a hole lists more than {MOST_OPTIONS:,} values")
            if hole.kind is not HoleKind.SYNTAX:
                term = constant(hole.values[0]) if hole.values else choice
                for option, value in enumerate(hole.values[1:], 1):
                    term = choose(choice == option, constant(value), term)
                self._holes[_name(place)] = term
        self._variants = self._all_variants()
        integers = self._of_kind(HoleKind.INTEGER)
        sizes = [z3.Int(f"size{at}") for at in range(len(integers))]
        self._constraints += [size == z3.Abs(value) for size, value in zip(sizes, integers, strict=True)]
        self._preferences = [
            z3.Sum(z3.IntVal(0), *sizes),
            *self._of_kind(HoleKind.SYNTAX),
            *(z3.If(value > 0, 2 * value - 1, -2 * value) for value in integers),
            *self._of_kind(HoleKind.CONSTANT),
        ]

    def _of_kind(self, kind: HoleKind) -> list[Term]:
        return [self._choices[place] for place in self._sketch.places(kind)]

    def _all_variants(self) -> list[tuple[Term, str]]:
        """Operators differ in precedence, so each choice of them is parsed as a program of its own."""
        holes, places = self._sketch.holes, self._sketch.places(HoleKind.SYNTAX)
        options = [range(len(holes[place].values)) for place in places]
        if math.prod(map(len, options)) > _MOST_VARIANTS:
            raise UntranslatableError(
                f"the operators and expressions can be chosen in more than {_MOST_VARIANTS} ways"
            )
        variants = []
        for picks in product(*options):
            chosen = dict(zip(places, picks, strict=True))
            texts = [hole.text(chosen[at]) if at in chosen else _name(at) for at, hole in enumerate(holes)]
            condition = z3.And(*(self._choices[place] == pick for place, pick in chosen.items()))
            variants.append((condition, self._sketch.joined(texts)))
        return variants

    def propose(self, examples: list[Answered], until: float) -> Proposal | None:
        """None means that no fill fits the examples."""
        if len(set(examples)) < len(examples):
            raise UntranslatableError("it can't tell one exception, or one type, from another")
        for case in examples:
            if case not in self._examples:
                self._add(case, until)
        model = solve(self._constraints, until)
        if model is None:
            return None
        model, smallest = self._shrunk(model, min(until, monotonic() + _SHRINKING_SECONDS))
        return Proposal(tuple(value_in(model, choice) for choice in self._choices), Engine.Z3, smallest)

    def _add(self, case: Answered, until: float) -> None:
        raises = any(answer.relation is Relation.RAISES for answer in case.answers)
        answers = [] if raises else [as_int(constant(answer.value)) for answer in case.answers]
        args = [constant(value) for value in case.input.call.args]
        kwargs: Scope = {name: constant(value) for name, value in case.input.call.kwargs.items()}
        for chosen, source in self._variants:
            if monotonic() > until:
                raise UndecidedError("Z3 did not decide (timeout)")
            result, returns = translate(source, self._entry, args, kwargs, self._holes)
            fits = z3.And(returns, *(as_int(result) == answer for answer in answers))
            self._constraints.append(z3.simplify(z3.Implies(chosen, z3.Not(returns) if raises else fits)))
        self._examples.add(case)

    def _shrunk(self, model: Any, until: float) -> tuple[Any, bool]:
        """Bisects on each preference in turn. Z3's own optimiser is not exact on products of holes."""
        settled = list(self._constraints)
        try:
            for preference in self._preferences:
                fill = [choice == value_in(model, choice) for choice in self._choices]
                if solve([*settled, z3.Not(z3.And(*fill))], until) is None:
                    break
                low = 0
                while low < (high := value_in(model, preference)):
                    middle = (low + high) // 2
                    if (smaller := solve([*settled, preference <= middle], until)) is None:
                        low = middle + 1
                    else:
                        model = smaller
                settled.append(preference == high)
        except UndecidedError:
            return model, False
        return model, True


def _name(place: int) -> str:
    return f"_hole{place}_"
