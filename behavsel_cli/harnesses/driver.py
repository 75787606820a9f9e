"""A driver's `probe_*` functions, each given a program's module in a process of its own."""

import json
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NoReturn

from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.model.calls import Call
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.connection import portable
from behavsel_cli.sandbox.runner import Runner


@dataclass(frozen=True, eq=False)
class Probe(Call):
    noun = "probe"

    name: str

    def text(self, entry: str | None, limit: int | None = None) -> str:
        return self.name


@dataclass(frozen=True)
class DriverHarness(Harness):
    caller = "driver"
    timeout, memory = 60.0, 4 << 30
    process_per_call = True

    def message(self, call: Probe) -> bytes:
        return portable(((call.name,), {}))

    def own_cases(self, runner: Runner, programs: Sequence[Program], sameness: Sameness) -> list[Case]:
        probes = json.loads(runner.description(self))
        if not probes:
            raise UsageError("The driver has no function whose name starts with probe_.")
        return [
            Case(
                Probe(name),
                examples=(Expectation(Relation.RETURNS),),
                timeout=timeout,
                sameness=replace(
                    sameness,
                    rtol=sameness.rtol if rtol is None else rtol,
                    atol=sameness.atol if atol is None else atol,
                    stated=sameness.stated or rtol is not None or atol is not None,
                ),
            )
            for name, timeout, rtol, atol in probes
        ]

    def maker(self, *_: object, **__: object) -> NoReturn:
        raise UsageError(
            "With --driver the probes are the only inputs: leave out --extra, --ask and --domain."
        )
