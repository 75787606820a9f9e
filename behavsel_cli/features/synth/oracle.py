"""Which inputs a sketch is checked on, and who answers them."""

import random
from collections.abc import Sequence
from dataclasses import dataclass, replace

from behavsel_cli.behaviour.effects import as_compared, as_effects, returns_only_none
from behavsel_cli.behaviour.expectations import meets
from behavsel_cli.behaviour.sameness import same_values
from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.checking import Run
from behavsel_cli.features.synth.records import Answered, Miss
from behavsel_cli.inputs.making.domains import contains, domain_inputs, domain_size
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import shorten
from behavsel_cli.sandbox.setup import FULL


def merged_rows(rows: Sequence[Case], parameters: Sequence[str]) -> dict[str, Case]:
    """Each call once, with all its answers. Named arguments go in their places, as in a domain's calls."""
    merged: dict[str, Case] = {}
    for row in rows:
        args, kwargs = list(row.call.args), dict(row.call.kwargs)
        while len(args) < len(parameters) and parameters[len(args)] in kwargs:
            args.append(kwargs.pop(parameters[len(args)]))
        row = replace(row, call=Arguments(tuple(args), kwargs))
        earlier = merged.get(row.identity)
        merged[row.identity] = replace(row, examples=earlier.examples + row.examples) if earlier else row
    return merged


def is_within(domains: Sequence[Domain], row: Case) -> bool:
    return not row.call.kwargs and len(row.call.args) == len(domains) and contains(domains, row)


def inputs_to_check(
    domains: Sequence[Domain], rows: list[Case], most: int, seed: int
) -> tuple[list[Case], int]:
    """The inputs, and the size of the domain. `rows` are a table's, within the domain if there is one."""
    size = domain_size(domains) if domains else len(rows)
    if len(rows) > most:
        rows = [rows[at] for at in sorted(random.Random(seed).sample(range(len(rows)), most))]
    if not domains:
        return rows, size
    drawn = domain_inputs(domains, most, seed)
    if size <= most:
        return drawn, size
    # A draw would hardly ever meet the table's rows, so they take the place of some of it.
    listed = {row.identity for row in rows}
    others = [item for item in drawn if item.identity not in listed]
    return rows + others[: most - len(rows)], size


def _cause(outcome: Outcome) -> str:
    failure = outcome.failure
    assert failure
    return shorten(failure.summary.removeprefix("LoadError: "), 200)


@dataclass
class Oracle:
    """The table answers first, and the reference answers the rest."""

    table: dict[str, Case]
    reference: Candidate | None
    entry: str
    sameness: Sameness
    run: Run
    first_failure: str = ""

    def ask(self, inputs: Sequence[Case]) -> list[Answered]:
        calls = [Case(item.call) for item in inputs]
        rows = {call: self.table.get(call.identity) for call in calls}
        cases = {call: Answered(call, row.examples) for call, row in rows.items() if row and row.examples}
        cases |= self._ask_reference([call for call in calls if call not in cases])
        return [cases[call] for call in calls if call in cases]

    def _ask_reference(self, calls: list[Case]) -> dict[Case, Answered]:
        if not self.reference or not calls:
            return {}
        [row] = self.run([self.reference.program], calls, self.entry, True, FULL)
        if row[0].kind is Kind.LOAD:
            raise UsageError(f"{self.reference.path}: the reference does not load: {_cause(row[0])}")
        failed = next((outcome for outcome in row if outcome.failure), None)
        self.first_failure = self.first_failure or (_cause(failed) if failed else "")
        in_place = returns_only_none(row)
        return {
            call: Answered(
                call, (Expectation(Relation.EQUALS, answer.value, tolerance=self.sameness),), in_place
            )
            for call, answer in zip(calls, as_compared(row, calls), strict=True)
            # A value that could not be read agrees with nothing, so it is no answer.
            if not answer.failure and same_values(answer.value, answer.value, self.sameness)
        }

    def judge(self, case: Answered, outcome: Outcome) -> Miss | None:
        got = as_effects(outcome) if case.in_place and outcome.value is None else outcome
        return None if all(meets(got, answer, self.sameness) for answer in case.answers) else Miss(case, got)
