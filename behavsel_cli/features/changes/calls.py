"""The calls that a project's tests make to its functions."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any

from behavsel_cli.child.recipes.recipe import OBJECT, Recipe, call
from behavsel_cli.features.changes.options import ChangesOptions
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.harnesses.recording import record
from behavsel_cli.harnesses.suites import outcome_of
from behavsel_cli.inputs.making.maker import spread
from behavsel_cli.inputs.making.objects import trees
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.source.parameters import Parameter
from behavsel_cli.tasks.suites import SuiteFiles

_MOST_CALLS = 500  # Of one function. The search starts from no more than a sample of these.
_MOST_SHORTENED = 20  # Nearly any call shows a default.
_MOST_PAIRED = 5  # Their pairs should not crowd out the tests' own calls.


class Calls:
    """By entry."""

    def __init__(
        self, options: ChangesOptions, packages: Collection[str], harness: Harness, runner: Runner
    ) -> None:
        given: dict[str, Path | str | None] = {"tests": options.tests, "inputs": options.python_inputs}
        self._suites = [SuiteFiles(it, role).suite("", packages) for role, it in given.items() if it]
        # A suite looks up its entry, so that must be a name which every module has.
        self._harness, self._runner = replace(harness, entry="__name__"), runner
        self.found: dict[str, list[Case]] = {}
        self.uncopyable: dict[str, str] = {}
        self.trouble: dict[Suite, str] = {}  # What went wrong, beside every version that was tried.

    def record(self, program: Program, entries: Sequence[str]) -> None:
        suites, self.trouble = list(self.trouble) or self._suites, {}
        for suite in suites:
            recorded = record(self._runner, self._harness, suite, [program], entries, _MOST_CALLS)
            verdicts = recorded.report.verdicts.items() if recorded.report else ()
            failures = (
                f"{test}: {it.summary}" for test, each in verdicts if (it := outcome_of(each).failure)
            )
            if problem := recorded.problem or next(failures, ""):
                self.trouble[suite] = problem
            for entry, cases in recorded.calls.items():
                self.found.setdefault(entry, []).extend(cases)
            for entry, places in recorded.uncopyable.items():
                for place, what in places.items():
                    self.uncopyable.setdefault(entry, f"{what} at {place}")

    def notices(self) -> list[str]:
        stopped = [
            f"{it.place} did not all run, so calls may be missing: {why}" for it, why in self.trouble.items()
        ]
        return stopped + [
            f"Left out the calls of {entry} whose arguments can't be copied: {what}."
            for entry, what in self.uncopyable.items()
            if self.found.get(entry)
        ]

    def of(self, entry: str, stale: Collection[str], skipped: int = 0) -> list[Case]:
        """Without those that hold the copied fields of a `stale` class."""
        cases = []
        for case in self.found.get(entry, ()):
            args, kwargs = case.call.args[skipped:], case.call.kwargs
            if _copied_classes([args, kwargs]).isdisjoint(stale):
                sealed = Arguments(tuple(map(_sealed, args)), {k: _sealed(it) for k, it in kwargs.items()})
                cases.append(replace(case, call=sealed))
        return cases


def leaving_defaults(cases: Sequence[Case], parameters: Sequence[Parameter]) -> list[Case]:
    """The calls again, with one optional argument left out: tests may always pass what has a new default."""
    shorter = []
    for case in spread(cases, _MOST_SHORTENED):
        args, kwargs = case.call.args, case.call.kwargs
        for it in parameters:
            if it.default and (it.name in kwargs or (it.position is not None and it.position < len(args))):
                kept = args if it.name in kwargs else args[: it.position]
                later = {later.name: value for later, value in zip(parameters, args, strict=False)}
                named = dict(list(later.items())[len(kept) :]) | kwargs
                del named[it.name]
                shorter.append(replace(case, call=Arguments(kept, named)))
    return shorter


def in_pairs(cases: Sequence[Case]) -> list[Case]:
    """For a comparison: each of a few objects that it was called on, against each."""
    objects = [case.call.args[0] for case in spread(cases, _MOST_PAIRED) if case.call.args]
    return [Case(Arguments((one, other))) for one in objects for other in objects]


def _copied_classes(value: Any) -> set[str]:
    own = {getattr(value.args[0], "name", "")} if type(value) is Recipe and value.form == OBJECT else set()
    return own.union(*map(_copied_classes, trees.parts(value)))


def _sealed(value: Any) -> Any:
    """Varying private fields would make objects that no caller can have. Makers leave this call alone."""
    is_copied = type(value) is Recipe and value.form == OBJECT
    return call("copy:copy", value) if is_copied and any(it.startswith("_") for it in value.kwargs) else value
