"""Writes inputs as a file that reads back the same."""

import json
import math
from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice
from typing import Any

from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, Relation
from behavsel_cli.model.limits import ReadError
from behavsel_cli.model.values import Alias, Array, Text, render
from behavsel_cli.source.literals import LiteralReader

_LONGEST_KEY = 200  # YAML stops looking for a key's colon after 1,024 bytes.


def dump_inputs(inputs: Sequence[Case], entry: str | None) -> str:
    """YAML. Each input keeps its first example that `expect` or `raises` can state."""
    lines = [f"entry: {_yaml(entry)}"] if entry else []
    lines.append("inputs:")
    for given in inputs:
        is_call = not isinstance(given.call, Stdin)
        lines.append(
            f"  - call: {_yaml(given.call_text(entry))}"
            if is_call
            else f"  - stdin: {_yaml(given.call.typed)}"
        )
        lines += islice(_example_lines(given), 1)
    return "\n".join(lines) + "\n"


def _example_lines(given: Case) -> Iterator[str]:
    for example in given.examples:
        if example.negated or example.through or example.tolerance or example.relation is Relation.TRUTHY:
            continue
        key = "raises" if example.relation is Relation.RAISES else "expect"
        with suppress(ReadError):  # An object that no literal spells.
            yield f"    {key}: {_yaml(example.value)}"


def _yaml(value: Any) -> str:
    match value:
        case None | bool():
            return json.dumps(value)
        case float() if not math.isfinite(value):
            return repr(value).replace("inf", ".inf").replace("nan", ".nan")
        case int() | float():
            return render(value)
        case str() if all(character.isprintable() or character in "\n\t\r" for character in set(value)):
            return json.dumps(value, ensure_ascii=False)
        case list() | tuple():
            return f"[{', '.join(map(_yaml, value))}]"
        case dict() if all(type(key) in (str, int) and len(render(key)) < _LONGEST_KEY for key in value):
            return "{" + ", ".join(f"{_yaml(key)}: {_yaml(item)}" for key, item in value.items()) + "}"
        case Alias(content=content) | Text(content):
            return _yaml(content)
        case Array():
            return _yaml(value.nested())
    literal = render(value)
    LiteralReader().read_value(literal)
    return f"!py {json.dumps(literal, ensure_ascii=False)}"
