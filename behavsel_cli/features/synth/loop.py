"""Fits the examples, checks the program on the domain, adds the input where it fails, and repeats."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from time import monotonic

from behavsel_cli.features.synth.checking import Checker
from behavsel_cli.features.synth.engines import Engines
from behavsel_cli.features.synth.records import (
    Answered,
    Fill,
    Miss,
    Proposal,
    Round,
    SpecFinding,
    SpecVerdict,
    Status,
    Synthesis,
)
from behavsel_cli.features.synth.stops import UndecidedError
from behavsel_cli.model.cases import Case

_MOST_WITNESSES = 32


@dataclass
class Loop:
    result: Synthesis
    engines: Engines
    checker: Checker
    ask_oracle: Callable[[Sequence[Case]], list[Answered]]  # Leaves out the inputs that it does not answer.
    inputs_near: Callable[[Sequence[Case], Fill], list[Case]]  # Given the examples; none if all are compared.
    breaking_inputs: Callable[[str], Iterator[Case]] | None  # Of the spec, for a program's source.
    examples: list[Answered] = field(default_factory=list)
    nearby: dict[str, Answered | None] = field(default_factory=dict)  # By identity; None if unanswered.

    def run(self, max_iterations: int) -> Status:
        """Raises UndecidedError and OutOfTime."""
        result = self.result
        while len(result.rounds) < max_iterations:
            proposal = self._propose()
            if proposal is None:
                return Status.UNSAT
            misses = self._misses(proposal.fill)
            if misses is None:
                continue
            miss = self._most_telling(misses) if misses else self._miss_from_spec(proposal.fill)
            from_spec = bool(miss and not misses)
            miss = miss or self._miss_nearby(proposal.fill)
            result.rounds.append(Round(proposal, miss, from_spec))
            if miss is None:
                result.found = proposal
                unsettled = result.spec and result.spec.verdict in (
                    SpecVerdict.UNCONFIRMED,
                    SpecVerdict.UNDECIDED,
                )
                return Status.INCONCLUSIVE if unsettled else Status.NO_COUNTEREXAMPLE
            self.examples.append(miss.case)
        return Status.BUDGET_EXHAUSTED

    def _propose(self) -> Proposal | None:
        started = monotonic()
        try:
            return self.engines.propose(self.examples)
        finally:
            self.result.search_seconds += monotonic() - started
            self.result.fills_tried = self.engines.enumeration.tried

    def _misses(self, fill: Fill) -> list[Miss] | None:
        """None if the fill is slow on a new input. That becomes an example: the search copes with hangs."""
        [(misses, undecided)] = self.checker.glance([fill])
        if misses or undecided is None:
            return misses
        if undecided not in self.examples:
            self.examples.append(undecided)
            return None
        return self.checker.compare([fill], self.checker.cases)[0].misses

    def _most_telling(self, misses: list[Miss]) -> Miss:
        """The simplest is quickest to try fills on, but alone it would move a threshold one step a round."""
        rounds = len(self.result.rounds)
        return misses[0 if rounds == 0 else -1 if rounds % 2 else len(misses) // 2]

    def _miss_nearby(self, fill: Fill) -> Miss | None:
        """The farthest, which moves a threshold most."""
        drawn = {case.input.identity for case in self.checker.cases}
        starts = [case.input for case in self.examples or self.checker.cases[:1]]
        near = {item.identity: item for item in self.inputs_near(starts, fill) if item.identity not in drawn}
        new = {identity: item for identity, item in near.items() if identity not in self.nearby}
        self.nearby |= dict.fromkeys(new) | {it.input.identity: it for it in self.ask_oracle([*new.values()])}
        cases = [case for identity in {**self.nearby, **near} if (case := self.nearby[identity])]
        self.result.nearby = len(cases)
        misses = self.checker.compare([fill], cases)[0].misses if cases else []
        order = {identity: at for at, identity in enumerate(near)}
        return max(misses, key=lambda miss: order.get(miss.case.input.identity, -1), default=None)

    def _miss_from_spec(self, fill: Fill) -> Miss | None:
        """The spec only suggests inputs. The oracle and a real run decide."""
        if self.breaking_inputs is None:
            return None
        finding = SpecFinding(SpecVerdict.HOLDS)
        try:
            for item in islice(self.breaking_inputs(self.result.sketch.filled(fill)), _MOST_WITNESSES):
                cases = self.ask_oracle([item])
                if misses := cases and self._misses_on_new(fill, cases[0]):
                    return misses[0]
                if finding.verdict is SpecVerdict.HOLDS or (
                    not cases and finding.verdict is not SpecVerdict.UNCONFIRMED
                ):
                    finding = SpecFinding(
                        SpecVerdict.ORACLE_BREAKS_IT if cases else SpecVerdict.UNCONFIRMED, item
                    )
        except UndecidedError as error:
            finding = SpecFinding(SpecVerdict.UNDECIDED, reason=str(error))
        self.result.spec = finding
        return None

    def _misses_on_new(self, fill: Fill, case: Answered) -> list[Miss]:
        if any(known.input.identity == case.input.identity for known in self.checker.cases):
            return []
        self.checker.cases.append(case)
        self.result.boundary.compared += 1
        return self.checker.compare([fill], [case])[0].misses
