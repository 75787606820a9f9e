import io
import math
import tokenize
from pathlib import Path
from typing import Annotated

import typer
from typer import Option

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import with_groups
from behavsel_cli.cli.outputs import check_output
from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.files import write_atomically
from behavsel_cli.model.inputs import Sameness
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.synthesis import Engine, SearchSettings, Status
from behavsel_cli.model.tasks import Sources
from behavsel_cli.report.text import notify
from behavsel_cli.run.runner import Runner

EXAMPLE = (
    "behavsel synth sample_candidates/sketch/line.py --reference sample_candidates/sketch/reference_line.py "
    "--domain x=-10..10"
)


def _search_options(
    spec: Annotated[
        str | None,
        Option(metavar="TERM", help="An SMT-LIB claim about `result`, for Z3 to check on the whole domain."),
    ] = None,
    max_inputs: Annotated[
        int, Option(min=1, max=1_000_000, metavar="N", help="A larger domain is checked on a seeded draw.")
    ] = 2000,
    max_iterations: Annotated[int, Option(min=1, metavar="N", help="The most rounds.")] = 20,
    max_time: Annotated[float, Option(metavar="SECONDS", help="For the whole search.")] = 120,
    engine: Annotated[
        Engine, Option(help="auto: Z3 for arithmetic with many fills, if it is installed.")
    ] = Engine.AUTO,
) -> SearchSettings:
    if not 0 < max_time < math.inf:
        raise UsageError(f"--max-time {max_time:g}: give a number of seconds above 0.")
    return SearchSettings(max_iterations, max_time, max_inputs, engine, spec)


@with_groups(search=_search_options, sameness=options.sameness_options, settings=options.run_options)
def command(
    *,
    sketch: Annotated[
        Path, typer.Argument(metavar="SKETCH.py", help='Python with holes: ??, ??b, ??{"a","b"}, ??{<,<=}.')
    ],
    reference: Annotated[Path | None, Option(metavar="FILE", help="A trusted program: the oracle.")] = None,
    inputs: Annotated[
        Path | None, Option(metavar="FILE", help="A table of inputs; those with `expect` are an oracle.")
    ] = None,
    domains: options.Domains = None,
    integers: Annotated[str, Option("--range", metavar="LO..HI", help="The values of ??.")] = "-32..32",
    entry: options.Entry = None,
    search: SearchSettings,
    sameness: Sameness,
    output: Annotated[Path | None, Option(metavar="FILE", help="Write the program, if one is found.")] = None,
    json: options.Json = False,
    settings: RunSettings,
) -> None:
    """Fill a sketch's holes by counterexample-guided search."""
    check_output(output, sketch, reference, inputs)
    with Runner(settings) as runner:
        from behavsel_cli.report.synthesis import show_synthesis, synthesis_document
        from behavsel_cli.workflows.synthesis import load_problem, synthesise

        sources = Sources(inputs=inputs, entry=entry, reference=reference)
        problem = load_problem(sketch, integers, domains or [], sources, notify)
        result = synthesise(problem, search, sameness, runner, notify)
    if json:
        print(synthesis_document(result))
    if result.status is Status.REFUSED:
        raise BehavselError(result.reason)
    if not json:
        show_synthesis(result)
    if result.status is not Status.NO_COUNTEREXAMPLE:
        raise typer.Exit(1)
    if output and result.program:
        write_atomically(output, _encoded(result.program))


def _encoded(source: str) -> bytes:
    """As its coding line says, if it has one."""
    encoding, _ = tokenize.detect_encoding(io.BytesIO(source.encode()).readline)
    return source.encode(encoding)
