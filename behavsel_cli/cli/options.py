"""Options that more than one command has. Each means the same everywhere."""

import math
import re
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from behavsel_cli.errors import UsageError
from behavsel_cli.model.inputs import Sameness
from behavsel_cli.model.programs import Isolation, RunSettings
from behavsel_cli.model.tasks import Rank, Sources, Strategy
from behavsel_cli.report.text import notify, shortfall_text

_SMALLEST_MEMORY = 16 << 20


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


Json = Annotated[bool, Option("--json", help="Print one JSON document instead.")]
Html = Annotated[Path | None, Option(metavar="FILE", help="Also write a self-contained HTML report.")]
Junit = Annotated[Path | None, Option(metavar="FILE", help="Also write a JUnit XML report.")]
SaveInputs = Annotated[
    Path | None, Option(metavar="FILE", help="Write the few inputs that tell the clusters apart.")
]
Domains = Annotated[
    list[str] | None,
    Option("--domain", metavar="NAME=VALUES", help="An argument's values: x=-10..10 or s=a,b,c. Repeatable."),
]
MinAgreement = Annotated[
    float, Option(min=0, max=1, metavar="SHARE", callback=_finite, help="Exit 1 if agreement is lower.")
]
Data = Annotated[
    list[Path] | None, Option(metavar="DIR", help="A folder that programs may read, under its own name.")
]
Entry = Annotated[str | None, Option(metavar="NAME", help="The function to call.")]
Rtol = Annotated[
    float, Option(min=0, callback=_finite, metavar="NUMBER", help="Relative tolerance for floats.")
]
Atol = Annotated[
    float, Option(min=0, callback=_finite, metavar="NUMBER", help="Absolute tolerance for floats.")
]
Unordered = Annotated[bool, Option("--unordered", help="Ignore the order of a returned sequence.")]


def source_options(
    inputs: Annotated[
        Path | None,
        Option(
            metavar="FILE", help="YAML, JSON, JSON Lines, or a folder of *.in files. Default: inputs.yaml."
        ),
    ] = None,
    examples: Annotated[
        Path | None, Option(metavar="FILE", help="Asserts that a candidate must pass.")
    ] = None,
    guesses: Annotated[
        Path | None, Option(metavar="FILE", help="Asserts that may be wrong: evidence.")
    ] = None,
    entry: Entry = None,
    glob: Annotated[
        str | None, Option(metavar="PATTERN", help="The candidates' file names. Default: solution_*.py.")
    ] = None,
    stdin: Annotated[bool, Option("--stdin", help="Programs read standard input and print.")] = False,
    prelude: Annotated[
        Path | None, Option(metavar="FILE", help="Imports that every program assumes.")
    ] = None,
    driver: Annotated[
        Path | None, Option(metavar="FILE", help="probe_* functions that exercise each program's module.")
    ] = None,
    data: Data = None,
    reference: Annotated[
        Path | None, Option(metavar="FILE", help="A trusted program to answer questions.")
    ] = None,
) -> Sources:
    return Sources(
        inputs, examples, guesses, entry, glob, stdin, prelude, driver, tuple(data or ()), reference
    )


def sameness_options(rtol: Rtol = 1e-9, atol: Atol = 0.0, unordered: Unordered = False) -> Sameness:
    return Sameness(rtol, atol, unordered)


def strategy_options(
    budget: Annotated[int, Option(min=1, metavar="N", help="How many candidates to select.")] = 1,
    rank: Annotated[
        Rank, Option(help="auto: consensus with generated inputs or guesses, else size with guards.")
    ] = Rank.AUTO,
    extra: Annotated[
        int | None, Option(min=0, max=100_000, metavar="N", help="Generate this many inputs.")
    ] = None,
    ask: Annotated[
        int, Option(min=0, metavar="N", help="Ask up to N questions that split the candidates.")
    ] = 0,
    repeat: Annotated[
        int,
        Option(min=0, metavar="N", help="Run N more times under other seeds, and mark unstable candidates."),
    ] = 0,
    rtol: Rtol = 1e-9,
    atol: Atol = 0.0,
    unordered: Unordered = False,
) -> Strategy:
    return Strategy(budget, rank, extra, ask, repeat, Sameness(rtol, atol, unordered))


def run_options(
    timeout: Annotated[
        float | None,
        Option(
            min=0.001,
            callback=_finite,
            metavar="SECONDS",
            help="CPU time for a call: 2, or 60 for scripts and probes.",
        ),
    ] = None,
    full_timeouts: Annotated[
        bool, Option("--full-timeouts", help="Give every call its full time, even after a timeout.")
    ] = False,
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="Memory for a program: 2G, or 4G for scripts and probes.")
    ] = None,
    jobs: Annotated[
        int | None, Option(min=1, metavar="N", help="Programs at once. Default: every core.")
    ] = None,
    seed: Annotated[int, Option(metavar="N", help="Fixes hashing, `random` and generated inputs.")] = 0,
    python: Annotated[str | None, Option(metavar="PATH", help="Another environment's interpreter.")] = None,
    isolation: Annotated[
        Isolation, Option(help="none keeps the limits but has no sandbox.")
    ] = Isolation.AUTO,
) -> RunSettings:
    return RunSettings(
        timeout, _size(memory) if memory else None, jobs, seed, python, isolation, full_timeouts
    )


def _size(text: str) -> int:
    parts = re.fullmatch(r"(\d{1,15}(?:\.\d+)?)\s*(?:([KMGT])I?)?B?", text.strip().upper())
    size = int(float(parts[1]) * 1024 ** " KMGT".index(parts[2] or " ")) if parts else 0
    if not _SMALLEST_MEMORY <= size < 1 << 60:
        raise UsageError(f"--memory {text}: give a size of 16M or more with its unit, such as 512M or 2GiB.")
    return size


def check_agreement(agreement: float, minimum: float) -> None:
    if shortfall := shortfall_text(agreement, minimum):
        notify(shortfall)
        raise typer.Exit(1)
