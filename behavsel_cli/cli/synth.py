from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, with_groups
from behavsel_cli.cli.refusal import reporting_refusal
from behavsel_cli.cli.reports import report, session
from behavsel_cli.features.synth.records import Engine, Status
from behavsel_cli.files import write_source
from behavsel_cli.tasks.outputs import check_output

EXAMPLE = (
    "behavsel synth sample_candidates/sketch/line.py --reference sample_candidates/sketch/reference_line.py "
    "--domain x=-10..10"
)


class Searching:
    """The search"""

    reference: Annotated[Path | None, options.file("A trusted program: the oracle.")] = None
    inputs: Annotated[Path | None, options.file("A table of inputs; those with `expect` are an oracle.")] = (
        None
    )
    domain: options.Domains = None
    range: Annotated[
        str, Option(metavar="LO..HI", help="The values of ??: 0..100, or 0..1:0.05 for floats.")
    ] = "-32..32"
    entry: Annotated[str | None, Option(metavar="NAME", help="The function to call.")] = None
    spec: Annotated[
        str | None,
        Option(metavar="TERM", help="An SMT-LIB claim about `result`, for Z3 to check on the whole domain."),
    ] = None
    max_inputs: Annotated[
        int, options.count("A larger domain is checked on a seeded draw.", 1, 1_000_000)
    ] = 2000
    max_iterations: Annotated[int, options.count("The most rounds.", least=1)] = 20
    max_time: Annotated[float, Option(metavar="SECONDS", help="For the whole search.")] = 120
    engine: Annotated[Engine, Option(help="auto: Z3 for arithmetic with many fills, if it is installed.")] = (
        Engine.AUTO
    )


@with_groups(
    "checker html junit",
    search=(Searching, options.Comparing),
    reports=(options.Reports,),
    running=(options.Running,),
)
def command(
    *,
    sketch: Annotated[
        Path, Argument(metavar="SKETCH.py", help="Python with holes: ??, ??f, ??b, ??{a,b}, ??{<,<=}.")
    ],
    output: Annotated[Path | None, options.file("Write the program, if one is found.")] = None,
    search: Values,
    reports: Values,
    running: Values,
) -> None:
    """Fill a sketch's holes by counterexample-guided search."""
    check_output(output, sketch, search["reference"], search["inputs"])
    with reporting_refusal(reports), session(running, reports) as behavsel:
        result = behavsel.synth(sketch, **search)
    found = result.record
    report(result, reports)
    if found.status is not Status.NO_COUNTEREXAMPLE:
        raise typer.Exit(1)
    if output and found.program:
        write_source(output, found.program)
