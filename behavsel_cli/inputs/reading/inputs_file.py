"""Reads an inputs file, a folder of contest cases, or a batch task's inputs."""

import os
import re
from collections.abc import Collection, Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from textwrap import dedent, indent
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.dump import dump_inputs
from behavsel_cli.inputs.reading.folders import list_folder
from behavsel_cli.inputs.reading.json_nodes import read_json, read_json_lines
from behavsel_cli.inputs.reading.nodes import Node
from behavsel_cli.inputs.reading.python_nodes import PythonNode
from behavsel_cli.inputs.reading.text import read_text
from behavsel_cli.model.calls import Arguments, Stdin
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.limits import LARGEST_YAML, MOST_INPUTS, TOO_DEEP, ReadError
from behavsel_cli.model.values import render
from behavsel_cli.source.literals import LiteralReader, checked_keywords

_FILE_KEYS = ("entry", "inputs")
_ITEM_KEYS = ("args", "kwargs", "call", "stdin", "expect", "raises")
_EXCLUSIVE_KEYS = [
    *(("call", other) for other in ("args", "kwargs", "stdin")),
    *(("stdin", other) for other in ("args", "kwargs")),
    ("expect", "raises"),
]
_STAND_IN_NAMES = ("f", "candidate")  # A call by these names is a call of the entry, whatever it is named.
_ANSWER_SUFFIXES = (".out", ".ans")
_JSON_LINES_SUFFIXES = (".jsonl", ".ndjson")
JSON_SUFFIXES = (".json", *_JSON_LINES_SUFFIXES)
_WORDS_FOR_ANSWERS = ("output", "outputs", "result", "results", "answer", "answers", "stdout")
_NOTHING = ("", "null", "~")


@dataclass(frozen=True)
class InputsFile:
    entry: str | None
    inputs: list[Case]
    called: frozenset[str]  # The function names that its calls use.


def load_inputs(path: Path, stdin: bool = False) -> InputsFile:
    """With `stdin`, a bare item is a program's standard input instead of an argument."""
    if os.path.isdir(path):
        return InputsFile(None, _contest_cases(path), frozenset())
    file, reader = str(path), _Reader(stdin)
    items: Iterable[Node]
    if path.suffix.lower() in _JSON_LINES_SUFFIXES:
        items = read_json_lines(read_text(path), file)
    elif path.suffix.lower() == ".json":
        items = reader.open(read_json(read_text(path), file))
    else:
        from behavsel_cli.inputs.reading.yaml_nodes import (
            read_yaml,  # Importing PyYAML takes longer than most reading.
        )

        document = read_yaml(read_text(path, LARGEST_YAML), file, reader.literals)
        items = reader.open(document) if document else []
    for item in items:
        with _Located(item.place):
            reader.add(item)
    return reader.finish()


def with_input_added(path: Path, item: Case, entry: str | None) -> str:
    """A YAML file's text with one more input. Its comments stay if it ends in a list of dashes."""
    from behavsel_cli.inputs.reading.yaml_nodes import read_yaml

    earlier = load_inputs(path, isinstance(item.call, Stdin)).inputs if path.exists() else []
    text = read_text(path).rstrip("\r\n") + "\n" if earlier else ""
    if indents := re.findall(r"^( *)- ", text, re.MULTILINE):
        added = dedent(dump_inputs([item], entry).partition("inputs:\n")[2])
        text += indent(added, min(indents))
        reader = _Reader(isinstance(item.call, Stdin))
        with suppress(UsageError):
            document = read_yaml(text, str(path), reader.literals)
            if document and len(list(reader.open(document))) == len(earlier) + 1:
                return text
    return dump_inputs([*earlier, item], entry)


def inputs_from_items(items: Iterable[Any], place: str, stdin: bool = False) -> InputsFile:
    """From Python values. Unlike in a file, a string is a call."""
    if not isinstance(items, Iterable) or isinstance(items, str | bytes | Mapping):
        raise UsageError(f"{place}: 'inputs' must be a list of argument lists or call strings")
    reader = _Reader(stdin)
    for number, item in enumerate(items, 1):
        here = f"{place}, input {number}"
        with _Located(here):
            if isinstance(item, str) and not stdin:
                reader.inputs.append(Case(reader.call(item), place=here))
            else:
                reader.add(PythonNode(item, here))
    return reader.finish()


class _Located:
    """Adds the place to a ReadError. A class, since `contextmanager` costs as much as reading a call."""

    def __init__(self, place: str) -> None:
        self.place = place

    def __enter__(self) -> None:
        pass

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> None:
        if isinstance(error, ReadError | RecursionError):
            raise UsageError(f"{self.place}: {error if isinstance(error, ReadError) else TOO_DEEP}") from None


class _Reader:
    def __init__(self, stdin: bool) -> None:
        self.stdin = stdin
        self.literals = LiteralReader()
        self.entry: str | None = None
        self.inputs: list[Case] = []
        self.called: set[str] = set()

    def open(self, document: Node) -> Iterable[Node]:
        """Notes the entry, and returns the items."""
        with _Located(document.place):
            fields = document.fields()
            if fields is None:
                listing = document
            else:
                _check_keys(fields, _FILE_KEYS, "Put the list under 'inputs:', each item after a dash")
                if "entry" in fields and fields["entry"].text() not in _NOTHING:
                    self.entry = _dotted_name(fields["entry"], "'entry' must be a function's name")
                if "inputs" not in fields or fields["inputs"].text() in _NOTHING:
                    return []
                listing = fields["inputs"]
            items = listing.items()
        if items is None:
            raise UsageError(
                f"{listing.place}: the inputs must be a list, with a dash and a space before each item, "
                "as in '- [2, 3]'. Asserts go in --examples, and JSON Lines in a file named .jsonl"
            )
        return items

    def add(self, item: Node) -> None:
        if len(self.inputs) == MOST_INPUTS:
            raise ReadError(f"there are more inputs than the limit of {MOST_INPUTS:,}")
        fields = item.fields()
        if fields is not None:
            self.inputs.append(self._from_fields(fields, item.place))
        elif self.stdin:
            self.inputs.append(Case(Stdin(_text(item, "with --stdin, an input")), place=item.place))
        else:
            self.inputs.append(Case(Arguments(_positional(item)), place=item.place))

    def call(self, text: str) -> Arguments:
        name, arguments = self.literals.read_call(text)
        if name not in self.called and name not in _STAND_IN_NAMES:
            others = (
                {self.entry.rpartition(".")[2]} if self.entry else self.called.difference(_STAND_IN_NAMES)
            )
            if others - {name}:
                raise ReadError(f"this calls {name}, but the inputs are for {min(others)}; use one function")
        self.called.add(name)
        return arguments

    def finish(self) -> InputsFile:
        for_programs = self.stdin or any(isinstance(given.call, Stdin) for given in self.inputs)
        for given in self.inputs if for_programs else ():
            if not isinstance(given.call, Stdin):
                raise UsageError(
                    f"{given.place}: this input is a function's arguments, but the run is of whole programs. "
                    'Give every input as {stdin: "..."}, or none'
                )
        return InputsFile(self.entry, self.inputs, frozenset(self.called))

    def _from_fields(self, fields: dict[Any, Node], place: str) -> Case:
        _check_keys(fields, _ITEM_KEYS, "To pass a mapping as the argument, put it in a list: [{a: 1}]")
        for first, second in _EXCLUSIVE_KEYS if len(fields) > 1 else ():
            if first in fields and second in fields:
                raise ReadError(f"an input can't have both '{first}' and '{second}'; keep one")
        examples = _examples(fields)
        if "call" in fields:
            return Case(self.call(_text(fields["call"], "'call'")), examples=examples, place=place)
        if "stdin" in fields:
            return Case(Stdin(_text(fields["stdin"], "'stdin'")), examples=examples, place=place)
        if "args" not in fields and "kwargs" not in fields:
            raise ReadError("the input needs 'args', 'call' or 'stdin'; for no arguments, write args: []")
        args = _positional(fields["args"]) if "args" in fields else ()
        kwargs = checked_keywords(fields["kwargs"].value()) if "kwargs" in fields else {}
        return Case(Arguments(args, kwargs), examples=examples, place=place)


def _check_keys(fields: dict[Any, Node], known: Collection[str], advice: str) -> None:
    for key, node in fields.items():
        if key not in known:
            from difflib import get_close_matches

            typed = render(key, 40).strip("'").lower()
            close = get_close_matches(typed, known, 1)
            fix = f"Did you mean '{close[0]}'?" if close else advice
            if typed in _WORDS_FOR_ANSWERS or (typed.startswith("expect") and "expect" not in known):
                fix = "Give each answer beside its input, as in {args: [2, 3], expect: 6}"
            raise UsageError(
                f"{node.place}: unknown key {render(key, 40)} (known: {', '.join(known)}). {fix}"
            )


def _positional(node: Node) -> tuple[Any, ...]:
    value = node.value()
    if isinstance(value, list | tuple):
        return tuple(value)
    if isinstance(value, dict):
        raise ReadError("'args' must be a list; named arguments go in 'kwargs', and a mapping in [{a: 1}]")
    if value is None and not node.text():
        raise ReadError("the input is empty; write [] for no arguments or [null] for None, or remove it")
    return (value,)


def _examples(fields: dict[Any, Node]) -> tuple[Expectation, ...]:
    if "raises" in fields:
        name = _dotted_name(fields["raises"], "'raises' must be an exception's class name, like ValueError")
        return (Expectation(Relation.RAISES, name.rpartition(".")[2]),)
    if "expect" in fields:
        node = fields["expect"]
        return (
            Expectation(
                Relation.EQUALS, _text(node, "a program's output") if "stdin" in fields else node.value()
            ),
        )
    return ()


def _text(node: Node, what: str) -> str:
    text = node.text()
    if text is None:
        raise UsageError(f"{node.place}: {what} must be text; put it in quotes")
    return re.sub(r"\r\n?", "\n", text)  # As a file's lines are read.


def _dotted_name(node: Node, problem: str) -> str:
    name = node.value()
    if not isinstance(name, str) or not all(part.isidentifier() for part in name.split(".")):
        raise UsageError(f"{node.place}: {problem}")
    return name


def _contest_cases(folder: Path) -> list[Case]:
    paths = [folder / entry.name for entry in list_folder(folder)]
    questions = {path.stem: path for path in paths if path.suffix == ".in"}
    answers = {path.stem: path for path in paths if path.suffix in _ANSWER_SUFFIXES}
    if not questions:
        raise UsageError(
            f"{folder}: there are no *.in files here; give an inputs file, or a folder of *.in and *.out"
        )
    if strays := [path for stem, path in answers.items() if stem not in questions]:
        raise UsageError(
            f"{strays[0]}: there is no {strays[0].stem}.in for it; add that, or remove this file"
        )
    return [
        Case(
            Stdin(read_text(path)),
            examples=(Expectation(Relation.EQUALS, read_text(answers[stem])),) if stem in answers else (),
            place=str(path),
        )
        for stem, path in questions.items()
    ]
