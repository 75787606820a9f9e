"""Has Z3 look over a whole domain for inputs that break an SMT-LIB claim."""

import re
from collections.abc import Iterator, Sequence
from itertools import accumulate

import z3

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.terms import Term, as_int, constant, solve, truth, value_in
from behavsel_cli.features.synth.translate import translate
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain
from behavsel_cli.model.values import shorten

_RESULT = "result"
_EXAMPLE = "(= result (+ (* 3 x) 1))"


class Spec:
    def __init__(self, text: str, domains: Sequence[Domain], returns_boolean: bool) -> None:
        self._place = f"--spec {shorten(text, 60)}"
        if any(domain.name == _RESULT for domain in domains):
            raise UsageError(f"{self._place}: `result` stands for the result, so rename that parameter.")
        self._args = [self._variable(domain) for domain in domains]
        self._within = [_within(arg, domain) for arg, domain in zip(self._args, domains, strict=True)]
        self._result = z3.Bool(_RESULT) if returns_boolean else z3.Int(_RESULT)
        self._claim = self._parsed(text.strip())

    def _variable(self, domain: Domain) -> Term:
        kinds = {int} if isinstance(domain.values, range) else set(map(type, domain.values))
        if kinds not in ({int}, {bool}):
            raise UsageError(
                f"{self._place}: the domain of {domain.name} can't be translated for Z3. "
                "It must be all integers or all booleans."
            )
        return z3.Int(domain.name) if kinds == {int} else z3.Bool(domain.name)

    def _parsed(self, text: str) -> Term:
        # Z3's parser obeys commands, some of which write files, so the text must stay inside the assert.
        depths = list(accumulate((char == "(") - (char == ")") for char in text))
        if not depths or depths[-1] or min(depths) < 0 or re.search(r'[;|"\0]|#\|', text):
            raise UsageError(
                f"{self._place}: give one SMT-LIB term with matching brackets, as in {_EXAMPLE}."
            )
        names = {str(term): term for term in (*self._args, self._result)}
        try:
            [claim] = z3.parse_smt2_string(f"(assert {text})", decls=names)
        except z3.Z3Exception as error:
            cause = re.search(r"column \d+: ([^\"\\]*)", str(error))
            raise UsageError(
                f"{self._place}: Z3 can't read it ({cause[1].strip() if cause else 'malformed'}). "
                f"Give one true-or-false SMT-LIB term over {', '.join(names)}, as in {_EXAMPLE}."
            ) from None
        return claim

    def breaking_inputs(self, source: str, entry: str, until: float) -> Iterator[Case]:
        """Where the program breaks the claim or does not return. Raises UndecidedError."""
        value, returns = translate(source, entry, self._args, {}, {})
        result = truth(value) if z3.is_bool(self._result) else as_int(value)
        holds = z3.And(returns, as_int(result) == as_int(value), self._claim)
        constraints = [*self._within, self._result == result, z3.Not(holds)]
        while (model := solve(constraints, until)) is not None:
            values = tuple(value_in(model, arg) for arg in self._args)
            yield Case(Arguments(values))
            constraints.append(z3.Or(*(a != constant(v) for a, v in zip(self._args, values, strict=True))))


def _within(variable: Term, domain: Domain) -> Term:
    if isinstance(domain.values, range):
        return z3.And(variable >= domain.values.start, variable < domain.values.stop)
    return z3.Or(*(variable == constant(value) for value in domain.values))
