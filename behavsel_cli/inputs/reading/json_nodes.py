"""Reads JSON and JSON Lines, keeping each part's line."""

import json
import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.nodes import Node, paste_advice, repeated_key
from behavsel_cli.model.limits import DEEPEST_NESTING, TOO_DEEP, TOO_LONG, ReadError, checked_size


def _without_repeats(pairs: Iterable[tuple[str, Any]]) -> dict[str, Any]:
    mapping = {}
    for key, value in pairs:
        if key in mapping:
            raise ReadError(repeated_key(key))
        mapping[key] = value
    return mapping


_BETWEEN_MEMBERS = re.compile(r"[\s,:]*")
_decode = json.JSONDecoder().raw_decode
_decode_without_repeats = json.JSONDecoder(object_pairs_hook=_without_repeats).decode


@dataclass(slots=True)
class JsonNode:
    source: str  # Valid JSON, with no space around it.
    file: str
    line: int

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def items(self) -> Iterable[Node] | None:
        return self._members() if self.source[0] == "[" else None

    def fields(self) -> dict[Any, Node] | None:
        if self.source[0] != "{":
            return None
        members = self._members()
        return _without_repeats((key.value(), next(members)) for key in members)

    def text(self) -> str | None:
        if self.source[0] in "[{":
            return None
        return str(self.value()) if self.source[0] == '"' else self.source

    def value(self) -> Any:
        value = _decode_without_repeats(self.source)
        if self.source.count("[") + self.source.count("{") > DEEPEST_NESTING:
            checked_size(value)
        return value

    def _members(self) -> Iterator["JsonNode"]:
        line, start, end = self.line, 0, 1
        while (gap := _BETWEEN_MEMBERS.match(self.source, end)) and gap.end() < len(self.source) - 1:
            line += self.source.count("\n", start, gap.end())
            start, end = gap.end(), _decode(self.source, gap.end())[1]
            yield JsonNode(self.source[start:end], self.file, line)


def read_json(text: str, file: str, line: int = 1) -> Node:
    try:
        json.loads(text)
    except json.JSONDecodeError as error:
        advice = paste_advice(text) or _advice(error)
        cause = f"not valid JSON at column {error.colno}: {error.msg}. {advice}"
        raise UsageError(f"{file}:{line + error.lineno - 1}: {cause}") from None
    except RecursionError:
        raise UsageError(f"{file}:{line}: {TOO_DEEP}") from None
    except ValueError:
        raise UsageError(f"{file}:{line}: {TOO_LONG}") from None
    blank_lines = text.count("\n", 0, len(text) - len(text.lstrip()))
    return JsonNode(text.strip(), file, line + blank_lines)


def read_json_lines(text: str, file: str) -> Iterator[Node]:
    return (read_json(line, file, number) for number, line in enumerate(text.split("\n"), 1) if line.strip())


def _advice(error: json.JSONDecodeError) -> str:
    if not error.doc.strip():
        return "The file is empty; write a list of inputs"
    if error.doc.strip() in ("[", "{") or (error.msg == "Extra data" and error.lineno > 1):
        return "A .json file holds one list, and a .jsonl file one input per line; rename the file to suit"
    return "JSON has no comments, trailing commas, single quotes or Python words; a .yaml file may have them"
