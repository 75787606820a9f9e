"""A sketch's search, for the terminal and as JSON."""

import math
from typing import TYPE_CHECKING, Any

from behavsel_cli.features.synth.records import Miss, Round, SpecVerdict, Status, Synthesis
from behavsel_cli.model.cases import Relation
from behavsel_cli.model.values import counted, render
from behavsel_cli.report.documents import Document, document
from behavsel_cli.report.text import outcome_text

if TYPE_CHECKING:
    from rich.console import Console

_CELL = 60


def synthesis_document(result: Synthesis) -> Document:
    boundary, spec = result.boundary, result.spec
    trace = [_round_fields(result, number, each) for number, each in enumerate(result.rounds, 1)]
    return document(
        result.isolation,
        {
            "status": result.status,
            "reason": " ".join(_explanation(result)),
            "entry": result.entry,
            "holes": _json_values(result.sketch.values(result.found.fill)) if result.found else None,
            "program": result.program,
            "smallest": result.found.smallest if result.found else None,
            "counterexamples": [each["counterexample"] for each in trace if each["counterexample"]],
            "boundary": {
                "compared": boundary.compared,
                "skipped": boundary.skipped,
                "exhaustive": boundary.exhaustive,
                "size": boundary.size,
            },
            "spec": spec
            and {"verdict": spec.verdict, "input": spec.input and spec.input.call_text(result.entry)},
            "trace": trace,
            "nearby": result.nearby,
            "fills": result.sketch.size,
            "fills_tried": result.fills_tried,
            "search_seconds": round(result.search_seconds, 4),
            "seconds": round(result.seconds, 4),
        },
    )


def _round_fields(result: Synthesis, number: int, each: Round) -> dict[str, Any]:
    miss = each.counterexample
    return {
        "round": number,
        "engine": each.proposal.engine,
        "holes": _json_values(result.sketch.values(each.proposal.fill)),
        "counterexample": miss
        and {
            "input": miss.case.input.call_text(result.entry),
            "expected": _expected(miss, None),
            "got": miss.got.text(),
            "from_spec": each.from_spec,
        },
    }


def _json_values(values: list[Any]) -> list[Any]:
    return list(map(_json_value, values))


def _json_value(value: Any) -> Any:
    """A literal that JSON can't hold is given as its repr."""
    if type(value) in (list, tuple):
        return _json_values(value)
    plain = type(value) in (bool, int, str, type(None)) or (type(value) is float and math.isfinite(value))
    return value if plain else render(value)


def _expected(miss: Miss, limit: int | None) -> str:
    texts = (
        f"error:{answer.value}" if answer.relation is Relation.RAISES else render(answer.value, limit)
        for answer in miss.case.answers
    )
    return " and ".join(dict.fromkeys(texts))


def show_synthesis(result: Synthesis, out: "Console") -> None:
    from behavsel_cli.report.programs import print_program
    from behavsel_cli.report.terminal import new_table, text

    if result.rounds:
        table = new_table()
        table.add_column("Round", justify="right")
        for heading in ("Holes", "Counterexample", "Expected", "Got"):
            table.add_column(heading, overflow="fold")
        for number, each in enumerate(result.rounds, 1):
            cells = ["none found"]
            if miss := each.counterexample:
                call = miss.case.input.call_text(result.entry, _CELL)
                call += " (from --spec)" if each.from_spec else ""
                cells = [call, _expected(miss, _CELL), outcome_text(miss.got, _CELL)]
            holes = ", ".join(map(str.strip, result.sketch.texts(each.proposal.fill)))
            table.add_row(*map(text, (str(number), holes, *cells)))
        out.print(table, "")
    if result.program:
        print_program(result.program, out)
    first, *rest = _explanation(result)
    out.print(text(f"{result.status}: {first}"), *map(text, rest), sep="\n")


def _explanation(result: Synthesis) -> list[str]:
    if result.found:
        caveat = "A smaller fill may fit too: some were too slow to rule out."
        lines = [_boundary_text(result), *_spec_text(result)]
        if result.status is Status.INCONCLUSIVE:
            lines.reverse()  # The cause comes first.
        return lines if result.found.smallest else [*lines, caveat]
    if result.status is Status.UNSAT:
        fills = result.sketch.size
        tried = "all were tried" if result.fills_tried else "by Z3's reasoning over all of them"
        return [
            f"None of the {fills:,} fills agrees with the oracle ({tried}).",
            "Change the sketch, or widen --range.",
        ]
    if result.status is Status.BUDGET_EXHAUSTED:
        return [
            f"Each of {counted(len(result.rounds), 'round')} found a counterexample. Raise --max-iterations."
        ]
    return [result.reason]


def _boundary_text(result: Synthesis) -> str:
    boundary = result.boundary
    extent = "the whole domain" if boundary.exhaustive else f"a seeded draw from {boundary.size:,}"
    skipped = f"; {boundary.skipped:,} skipped, which the oracle did not answer" if boundary.skipped else ""
    nearby = f", and on {result.nearby:,} near its counterexamples and constants" if result.nearby else ""
    return (
        f"The program agrees with the oracle on {counted(boundary.compared, 'input')} compared "
        f"({extent}{skipped}){nearby}. Other inputs were not run."
    )


def _spec_text(result: Synthesis) -> list[str]:
    spec = result.spec
    if spec is None:
        return []
    call = spec.input.call_text(result.entry, _CELL) if spec.input else ""
    texts = {
        SpecVerdict.HOLDS: "Z3 found no input in the domain that breaks --spec.",
        SpecVerdict.ORACLE_BREAKS_IT: f"--spec fails at {call}, where the oracle agrees with the program: "
        "the claim or the oracle is wrong.",
        SpecVerdict.UNCONFIRMED: f"The program breaks --spec at {call}, which the oracle does not answer. "
        "Give it an answer there.",
        SpecVerdict.UNDECIDED: f"--spec was not checked. {spec.reason}.",
    }
    return [texts[spec.verdict]]
