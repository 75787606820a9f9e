"""Options that more than one command has. Each means the same everywhere, and in Python."""

import math
from pathlib import Path
from typing import Annotated, Any

import typer
from typer import Option

from behavsel_cli.behaviour.ranking import Rank
from behavsel_cli.model.programs import Isolation
from behavsel_cli.model.sameness import Same


def _finite(value: float | None) -> float | None:
    if value is not None and not math.isfinite(value):
        raise typer.BadParameter("it must be a finite number.")
    return value


def file(help: str) -> Any:
    return Option(metavar="FILE", help=help)


def count(help: str, least: int = 0, most: int | None = None) -> Any:
    return Option(metavar="N", min=least, max=most, help=help)


def number(help: str, metavar: str = "NUMBER", least: float = 0, most: float | None = None) -> Any:
    return Option(metavar=metavar, min=least, max=most, callback=_finite, help=help)


SaveInputs = Annotated[Path | None, file("Write the few inputs that tell the clusters apart.")]
Domains = Annotated[
    list[str] | None,
    Option("--domain", metavar="NAME=VALUES", help="An argument's values: x=-10..10 or s=a,b,c. Repeatable."),
]


class Inputs:
    """Inputs and examples"""

    extra: Annotated[int | None, count("Generate this many more inputs.", most=100_000)] = None
    inputs: Annotated[
        Path | None, file("YAML, JSON, Python that makes calls, or a folder of *.in. Default: inputs.yaml.")
    ] = None
    examples: Annotated[Path | None, file("Asserts that a candidate must pass.")] = None
    tests: Annotated[
        Path | None, Option(metavar="PATH", help="pytest, unittest or check(candidate) code, which is run.")
    ] = None
    statement: Annotated[Path | None, file("The task's text. Its worked examples become examples.")] = None
    guesses: Annotated[Path | None, file("Asserts that may be wrong, and count as evidence.")] = None
    generator: Annotated[Path | None, file("generate(rng, size), or a script, that makes the inputs.")] = None
    validator: Annotated[Path | None, file("valid(...), which says whether an input is allowed.")] = None
    driver: Annotated[Path | None, file("probe_* functions that exercise each program's module.")] = None


class Programs:
    """The candidates"""

    entry: Annotated[str | None, Option(metavar="NAME", help="The function or class to call.")] = None
    stdin: Annotated[bool, Option("--stdin", help="Programs read standard input and print.")] = False
    glob: Annotated[
        str | None, Option(metavar="PATTERN", help="The candidates' file names. Default: solution_*.py.")
    ] = None
    prelude: Annotated[Path | None, file("Imports that every program assumes.")] = None
    data: Annotated[
        list[Path] | None, Option(metavar="DIR", help="A folder that programs may read, under its own name.")
    ] = None
    project: Annotated[
        Path | None, Option(metavar="DIR", help="Candidates are patches or copies of this project.")
    ] = None
    ref: Annotated[
        list[str] | None,
        Option(metavar="REV", help="A git revision of --project, as a candidate. Repeatable."),
    ] = None


class Picking:
    """Picking"""

    budget: Annotated[int, count("How many candidates to select.", least=1)] = 1
    min_agreement: Annotated[float, number("Exit 1 if agreement is lower.", "SHARE", most=1)] = 0.0
    ask: Annotated[int, count("Ask up to N questions that split the candidates.")] = 0
    reference: Annotated[Path | None, file("A trusted program to answer the questions.")] = None
    repeat: Annotated[int, count("Run N more times under other seeds, and mark unstable candidates.")] = 0
    rank: Annotated[
        Rank, Option(help="size: the largest cluster. consensus: the best supported. auto: as inputs allow.")
    ] = Rank.AUTO


class Comparing:
    """What counts as the same"""

    same: Annotated[
        Same | None, Option(help="loose: by content. python: as == says, diff's default. strict: types too.")
    ] = None
    rtol: Annotated[float | None, number("Relative tolerance for floats. Default: 1e-9.")] = None
    atol: Annotated[float | None, number("Absolute tolerance for floats. Default: 0.")] = None
    unordered: Annotated[bool, Option("--unordered", help="Ignore the order of a returned sequence.")] = False
    checker: Annotated[Path | None, file("check(given, expected, got), for tasks with several answers.")] = (
        None
    )


class Reports:
    """Reports"""

    json: Annotated[bool, Option("--json", help="Print one JSON document instead.")] = False
    html: Annotated[Path | None, file("Also write a self-contained HTML report.")] = None
    junit: Annotated[Path | None, file("Also write a JUnit XML report.")] = None


class Running:
    """Running"""

    timeout: Annotated[
        float | None, number("CPU time for a call: 2, or 60 for scripts and probes.", "SECONDS", least=0.001)
    ] = None
    full_timeouts: Annotated[
        bool, Option("--full-timeouts", help="Give every call its full time, even where that can't matter.")
    ] = False
    memory: Annotated[
        str | None, Option(metavar="SIZE", help="Memory for a program: 2G, or 4G for scripts and probes.")
    ] = None
    jobs: Annotated[int | None, count("Programs at once. Default: every core.", least=1)] = None
    seed: Annotated[int, Option(metavar="N", help="Fixes hashing, `random` and generated inputs.")] = 0
    python: Annotated[str | None, Option(metavar="PATH", help="Another environment's interpreter.")] = None
    isolation: Annotated[Isolation, Option(help="none keeps the limits but has no sandbox.")] = Isolation.AUTO


TASK = (Inputs, Programs, Picking, Comparing)
