"""Reads YAML so that it means what was typed.

The tree is built here from the parser's events. PyYAML's own composer recurses in C, where deep nesting
crashes the process, and it shares aliased values without counting them.
"""

import base64
from collections.abc import Callable, Collection, Iterator
from dataclasses import dataclass, replace
from typing import Any

import yaml

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.nodes import Node, paste_advice, repeated_key
from behavsel_cli.inputs.reading.python_nodes import PythonNode
from behavsel_cli.inputs.reading.yaml_doubts import mark_doubtful_words
from behavsel_cli.inputs.reading.yaml_scalars import plain_value
from behavsel_cli.model.limits import CHARACTERS_PER_ITEM, DEEPEST_NESTING, TOO_DEEP, ReadError
from behavsel_cli.source.literals import LiteralReader

_Parser = getattr(yaml, "CBaseLoader", yaml.BaseLoader)
_STANDARD_TAG = "tag:yaml.org,2002:"
_UNQUOTED, _LIST, _MAPPING, _PYTHON = "?", "!!seq", "!!map", "!py"
_LEVELS_ABOVE_A_VALUE = 4  # The file's mapping, `inputs`, the item and `args`.


def _timestamp(text: str) -> Any:
    if not yaml.SafeLoader.timestamp_regexp.match(text):
        raise ValueError(text)
    return PythonNode(yaml.safe_load(f"!!timestamp {text}"), "").value()


_SCALAR_TAGS: dict[str, Callable[[str], Any]] = {
    **dict.fromkeys((_UNQUOTED, "!!int", "!!bool", "!!null"), plain_value),
    **dict.fromkeys(("!", "!!str"), str),
    "!!timestamp": _timestamp,
    "!!float": lambda text: float(plain_value(text)),
    "!!binary": base64.b64decode,
    "!!python/complex": complex,
}
_LIST_TAGS = {_LIST: list, "!!python/tuple": tuple}
_MAPPING_TAGS = (_MAPPING, "!!set")


@dataclass(slots=True)
class YamlNode:
    file: str
    line: int
    literals: LiteralReader
    tag: str
    scalar: str | None
    children: list["YamlNode"]  # A mapping's keys and values alternate.
    in_braces: bool = False
    size: int = 1  # Both as they are with every alias expanded.
    height: int = 0
    quote: str = ""
    is_doubtful: bool = False

    @property
    def is_unquoted(self) -> bool:
        return self.tag == _UNQUOTED

    @property
    def place(self) -> str:
        return f"{self.file}:{self.line}"

    def items(self) -> list[Node] | None:
        return list(self.children) if self.tag in _LIST_TAGS else None

    def fields(self) -> dict[Any, Node] | None:
        if self.tag != _MAPPING:
            return None
        merged: dict[Any, Node] = {}
        own: dict[Any, Node] = {}
        for key, node in zip(self.children[::2], self.children[1::2], strict=True):
            if self.in_braces and node.tag == _UNQUOTED and not node.scalar:
                raise UsageError(
                    f"{key.place}: a key in braces has no value. Write a mapping as {{a: 1}}, with a space "
                    'after the colon, and a set as !!set {1, 2} or in a call: "f({1, 2})"'
                )
            if key.tag == _UNQUOTED and key.scalar == "<<":
                for base in node.items() or [node]:
                    merged = _merged_fields(base) | merged
            elif (name := key.hashable()) in own:
                raise UsageError(f"{key.place}: {repeated_key(name)}")
            else:
                own[name] = node if node.line == key.line else replace(node, line=key.line)
        return merged | own

    def text(self) -> str | None:
        if self.tag == _PYTHON:
            return value if isinstance(value := self.value(), str) else None
        return self.scalar

    def value(self) -> Any:
        if self.scalar is not None:
            return self._scalar_value(self.scalar)
        if self.tag in _LIST_TAGS:
            return _LIST_TAGS[self.tag]([child.value() for child in self.children])
        if (fields := self.fields()) is not None:
            return {key: node.value() for key, node in fields.items()}
        return {key.hashable() for key in self.children[::2]}

    def hashable(self) -> Any:
        key = self.value()
        try:
            hash(key)
        except TypeError:
            raise UsageError(
                f'{self.place}: a list or mapping can\'t be a key; write a tuple key as !py "(1, 2)"'
            ) from None
        return key

    def _scalar_value(self, text: str) -> Any:
        if self.is_doubtful:
            raise UsageError(
                f"{self.place}: {text} stands among strings, so it may be text or a value. "
                f"Write '{text}' for text, or !py {plain_value(text)!r} for the value"
            )
        try:
            return self.literals.read_value(text) if self.tag == _PYTHON else _SCALAR_TAGS[self.tag](text)
        except ReadError as error:
            raise UsageError(f"{self.place}: {error}") from None
        except (ValueError, TypeError, OverflowError):
            raise UsageError(f"{self.place}: the value is not a valid {self.tag}") from None


def _merged_fields(base: Node) -> dict[Any, Node]:
    fields = base.fields()
    if fields is None:
        raise UsageError(f"{base.place}: << merges mappings only; if it is a key, put it in quotes")
    return fields


def read_yaml(text: str, file: str, literals: LiteralReader) -> Node | None:
    """None for a file with nothing in it."""
    try:
        documents = list(_documents(yaml.parse(text, Loader=_Parser), file, literals))
    except yaml.MarkedYAMLError as error:
        raise UsageError(_syntax_message(error, text, file)) from None
    except yaml.reader.ReaderError as error:
        line = text.count("\n", 0, text.find(chr(error.character))) + 1
        raise UsageError(
            f"{file}:{line}: YAML does not allow the character {chr(error.character)!r}; "
            "save the file as UTF-8, and write control characters as escapes in double quotes"
        ) from None
    documents = [document for document in documents if document.scalar != ""]
    if len(documents) > 1:
        raise UsageError(
            f"{documents[1].place}: a second document starts here; remove the --- and keep one list"
        )
    if not documents:
        return None
    mark_doubtful_words(documents[0], text)
    return documents[0]


def _documents(events: Iterator[Any], file: str, literals: LiteralReader) -> Iterator[YamlNode]:
    anchors: dict[str, YamlNode] = {}
    unfinished: list[tuple[YamlNode, str | None]] = []
    for event in events:
        line = event.start_mark.line + 1
        try:
            if isinstance(event, yaml.ScalarEvent):
                node, anchor = YamlNode(file, line, literals, _tag(event), event.value, []), event.anchor
                node.quote = event.style or ""
                node.size += len(event.value) // CHARACTERS_PER_ITEM
            elif isinstance(event, yaml.CollectionStartEvent):
                node = YamlNode(file, line, literals, _tag(event), None, [], bool(event.flow_style))
                unfinished.append((node, event.anchor))
            elif isinstance(event, yaml.CollectionEndEvent):
                node, anchor = unfinished.pop()
            elif isinstance(event, yaml.AliasEvent):
                if event.anchor not in anchors:
                    raise ReadError(f"*{event.anchor} names no earlier, finished value; put text in quotes")
                node, anchor = anchors[event.anchor], None
                literals.allowance.spend(node.size)
            else:
                continue
            if len(unfinished) + node.height > DEEPEST_NESTING + _LEVELS_ABOVE_A_VALUE:
                raise ReadError(TOO_DEEP)
        except ReadError as error:
            raise UsageError(f"{file}:{line}: {error}") from None
        if isinstance(event, yaml.CollectionStartEvent):
            continue
        if anchor:
            anchors[anchor] = node
        if unfinished:
            parent = unfinished[-1][0]
            parent.children.append(node)
            parent.size += node.size
            parent.height = max(parent.height, node.height + 1)
        else:
            yield node


def _tag(event: Any) -> str:
    allowed: Collection[str]
    if isinstance(event, yaml.ScalarEvent):
        implied, allowed = "!!str" if event.style else _UNQUOTED, (*_SCALAR_TAGS, _PYTHON)
    elif isinstance(event, yaml.SequenceStartEvent):
        implied, allowed = _LIST, _LIST_TAGS
    else:
        implied, allowed = _MAPPING, _MAPPING_TAGS
    tag = event.tag.replace(_STANDARD_TAG, "!!") if event.tag else implied
    if tag not in allowed:
        raise ReadError(f'the tag {tag} can\'t be used here; write plain data, or a literal as !py "(1, 2)"')
    return tag


def _syntax_message(error: yaml.MarkedYAMLError, text: str, file: str) -> str:
    line = error.problem_mark.line + 1 if error.problem_mark else 1
    if "nesting" in str(error.problem):  # Newer parsers look ahead, and have a limit of their own.
        return f"{file}:{line}: {TOO_DEEP}"
    context = f" {error.context} from line {error.context_mark.line + 1}" if error.context_mark else ""
    if "\t" in "".join(text.split("\n")[line - 1 : line]):
        advice = "Indent with spaces, not tabs"
    elif "escape" in str(error.problem):
        advice = "Double each backslash, or use single quotes"
    else:
        advice = 'Check the brackets and indentation, and put text and calls in quotes: call: "f([0] * 5)"'
    return f"{file}:{line}: not valid YAML: {error.problem}{context}. {paste_advice(text) or advice}"
