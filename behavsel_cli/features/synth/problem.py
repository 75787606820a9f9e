"""Gathers a sketch, its domain and its oracle, from files or from a Python caller's values."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.synth.drawing import is_within, merged_rows
from behavsel_cli.features.synth.options import SynthOptions
from behavsel_cli.features.synth.ranges import parse_range
from behavsel_cli.features.synth.records import Sketch
from behavsel_cli.features.synth.sketch import parse_sketch
from behavsel_cli.inputs.reading.domains import parse_domains
from behavsel_cli.inputs.reading.inputs_file import inputs_from_items, load_inputs
from behavsel_cli.inputs.reading.text import read_source
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Domain
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.values import counted
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.tasks import entry as entries
from behavsel_cli.tasks.candidates import candidates_from_sources, load_candidate
from behavsel_cli.tasks.helpers import find_helpers
from behavsel_cli.tasks.loading import source_strings


@dataclass(frozen=True)
class Problem:
    sketch: Sketch
    entry: str
    domains: list[Domain]
    table: dict[str, Case]  # By identity; only the rows within the domain.
    reference: Candidate | Callable[..., Any] | None
    reference_entry: str
    helpers: dict[str, bytes]  # The sketch's.


def load_problem(given: Path | str, options: SynthOptions, notify: Callable[[str], None]) -> Problem:
    hidden = [path for path in (given, options.reference) if isinstance(path, Path)]
    if isinstance(given, Path):
        source, place = read_source(given), str(given)
    else:
        source_strings(given)  # It refuses the name of a file.
        source, place = given, "sketch"
    sketch = parse_sketch(source, place, parse_range(options.range))
    first = Candidate(0, place, Program(sketch.filled(sketch.first_fill)))
    if isinstance(options.inputs, Path):
        listed = load_inputs(options.inputs)
    else:
        listed = inputs_from_items(options.inputs or [], "inputs")
    reference = _reference(options.reference, hidden)
    if odd := next((row for row in listed.inputs if not isinstance(row.call, Arguments)), None):
        raise UsageError(f"{odd.place}: a sketch is a function, so give `args` instead of `stdin`.")
    if not reference and not options.inputs:
        raise UsageError("There is no oracle. Give --reference FILE, or --inputs FILE with `expect` values.")
    if not options.domain and not options.inputs:
        raise UsageError(
            "There are no inputs to check. Give --domain x=-10..10 for each argument, or --inputs."
        )
    entry = its_entry = options.entry or listed.entry or entries.find_entry([first], listed.called)
    entries.check_entry([first], entry)
    parameters = entries.parameter_names([first], entry)
    domains = _domains(options.domain or (), parameters, first, entry)
    table = merged_rows(entries.fit_inputs(listed.inputs, [first], entry)[0], parameters)
    within = {call: row for call, row in table.items() if not domains or is_within(domains, row)}
    if outside := len(table) - len(within):
        notify(f"Left out {counted(outside, 'input')}: outside the domain.")
    helpers = find_helpers(given.parent, [first.program.source], hidden) if isinstance(given, Path) else ()
    # A reference that does not compile fails with its own error when it is run.
    if isinstance(reference, Candidate) and reference.program.code:
        its_entry = (
            entry if definitions_of(reference.program).may_have(entry) else entries.find_entry([reference])
        )
    return Problem(sketch, entry, domains, within, reference, its_entry, dict(helpers))


def _reference(
    given: Path | str | Callable[..., Any] | None, hidden: list[Path]
) -> Candidate | Callable[..., Any] | None:
    if isinstance(given, str):
        return replace(candidates_from_sources(source_strings(given), "reference")[0], path="reference")
    if not isinstance(given, Path):
        return given
    reference = load_candidate(given)
    if reference.program.unreadable:
        raise UsageError(f"{given}: {reference.program.unreadable}")
    files = find_helpers(given.parent, [reference.program.source], hidden)
    return replace(reference, program=replace(reference.program, files=files))


def _domains(
    texts: Sequence[str] | Mapping[str, Sequence[Any]],
    parameters: Sequence[str],
    first: Candidate,
    entry: str,
) -> list[Domain]:
    domains = parse_domains(texts, parameters)
    if domains:
        signature = definitions_of(first.program).functions[entry].signature
        named = [domain.name for domain in domains]
        for at, name in enumerate(parameters):
            required = signature.parameters[name].default is signature.empty
            if name not in named and (required or at < parameters.index(named[-1])):
                raise UsageError(f"'{name}' has no domain. Add one, as in --domain {name}=-10..10.")
    return domains
