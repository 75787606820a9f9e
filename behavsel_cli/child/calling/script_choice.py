"""Chooses a script's result among the files that it wrote, its last value and what it printed."""

from __future__ import annotations

import os

from ..encoding.encode import settle
from .script_results import is_picture, named_result, products, read_printed, read_products, read_result_file
from .script_sign_offs import SignOffs, names_a_file, opens_with_farewell, reports_failure

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .script_printing import Output, Printed


class NoResult(Exception):
    """Scripts that all give nothing do not agree on anything."""


def choose_result(
    files: dict[str, int], last_value: Any, output: Output, sign_offs: SignOffs, figure: Any
) -> Any:
    if path := named_result(files):
        return read_result_file(path)
    made = products(files)
    is_path = isinstance(last_value, (str, os.PathLike)) and os.path.abspath(last_value) in made
    if last_value is not None and not is_path and not sign_offs.is_status(last_value):
        return settle(last_value)
    remarks: list[str] = []
    findings: list[Any] = []
    announced = False
    for thing in output.things():
        lines = [line for line, _ in thing[-1].site]
        values = _values_of(thing, sign_offs)
        value = values[0] if len(values) == 1 else values
        are_words = all(isinstance(it, str) for it in values)
        if isinstance(value, str) and not (findings or made) and reports_failure(value, thing[-1].handled):
            raise thing[-1].handled or NoResult(f"the script ended by printing: {value}")
        if are_words and all(sign_offs.is_farewell(text, lines, made) for text in values):
            announced = announced or names_a_file(values[-1], made)
        elif are_words and all(sign_offs.is_remark(text, lines) for text in values):
            remarks.append(values[-1])
        else:
            before = output.files_at.get(thing[-1].site, files)
            later = [it for it in made if not is_picture(it) and (announced or before.get(it) != files[it])]
            # Words, or a look at a table, lead up to the data that is saved after them.
            leads_up = later and (are_words or hasattr(value, "iloc"))
            findings.insert(0, read_products(later) if leads_up else value)
            # "Done: 46 rows" may be the result or may follow it, so what came before counts too.
            if leads_up or not (isinstance(value, str) and opens_with_farewell(value)):
                return findings[0] if len(findings) == 1 else findings
    if made:
        findings.insert(0, read_products(made))
    if findings:
        return findings[0] if len(findings) == 1 else findings
    for fallback in (figure, last_value, *(remarks if sign_offs.works_nothing_out() else ())):
        if fallback is not None:
            return fallback
    raise NoResult("the script wrote no result file, ended in no value and printed no result")


def _values_of(thing: list[Printed], sign_offs: SignOffs) -> list[Any]:
    """One for each turn of a loop, unless they make up one line."""
    if len(thing) > 1 and not any(it.objects or "\n" in it.text for it in thing[:-1]):
        return [read_printed("".join(it.text for it in thing))]
    return [it.value(sign_offs) for it in thing]
