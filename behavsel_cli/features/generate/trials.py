"""Tries what the model wrote: a script for its result, or a function on the user's inputs."""

from behavsel_cli.behaviour.effects import as_compared
from behavsel_cli.behaviour.expectations import misses_example
from behavsel_cli.features.generate.plan import Draft, Trial
from behavsel_cli.features.generate.prompts import describe
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.harnesses.script import ScriptHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.outcomes import Kind, Outcome, Row
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted, render
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.loading import given_cases, harness_of
from behavsel_cli.tasks.options import Sources

_MOST_CALLS_SHOWN = 8
_SUMMARY = 50


class ScriptTrials:
    def __init__(self, sources: Sources, runner: Runner) -> None:
        self._harness, self._runner = harness_of(ScriptHarness, sources), runner
        self.outcomes: dict[tuple[str, str], Outcome] = {}

    def __call__(self, drafts: list[Draft]) -> list[Trial]:
        outcomes = self._harness.results(self._runner, [(run, Program(code)) for run, code in drafts])
        self.outcomes.update(zip(drafts, outcomes, strict=True))
        return [
            Trial(not outcome.failure, outcome.text(_SUMMARY), describe(outcome, draft.code), [outcome])
            for draft, outcome in zip(drafts, outcomes, strict=True)
        ]


class FunctionTrials:
    def __init__(self, sources: Sources, entry: str, sameness: Sameness, runner: Runner) -> None:
        self._harness, self._entry = harness_of(FunctionHarness, sources), entry
        self._sameness, self._runner = sameness, runner
        self.inputs = given_cases(sources, entry)

    def __call__(self, drafts: list[Draft]) -> list[Trial]:
        codes = [draft.code for draft in drafts]
        calls = self.inputs or [Case(Arguments())]  # Any call shows whether a program loads.
        rows = self._harness.run(self._runner, list(map(Program, codes)), calls, details=True)
        return [self._judged(code, row) for code, row in zip(codes, rows, strict=True)]

    def _judged(self, code: str, row: Row) -> Trial:
        if row[0].kind is Kind.LOAD:
            return Trial(False, row[0].text(), describe(row[0], code), row)
        if not self.inputs:
            return Trial(True, "loads", "It loads, and has not been called.", row)
        calls = list(zip(self.inputs, row, strict=True))
        wrong = [(item, outcome) for item, outcome in calls if misses_example(outcome, item, self._sameness)]
        summary = (
            f"misses {counted(len(wrong), 'example')}" if wrong else f"runs on {counted(len(row), 'input')}"
        )
        # One error may be the right answer to a bad input, so it is left to the review.
        if not wrong and all(outcome.failure and not item.examples for item, outcome in calls):
            wrong, summary = calls[:1], row[0].text()
        accounts = [
            f"Calling {item.call_text(self._entry, 300)}{''.join(map(_claim, item.examples))}:\n"
            + describe(outcome, code)
            for item, outcome in (wrong or calls)[:_MOST_CALLS_SHOWN]
        ]
        return Trial(not wrong, summary, "\n\n".join(accounts), as_compared(row, self.inputs))


def _claim(example: Expectation) -> str:
    value = render(example.value, 300)
    verb = {Relation.RAISES: f"raise {example.value}", Relation.TRUTHY: "give a true value"}
    through = "".join(f" after {name}()" for name in example.through)
    must = "must not" if example.negated else "must"
    return f", which {must} {verb.get(example.relation, f'give {value}')}{through}"
