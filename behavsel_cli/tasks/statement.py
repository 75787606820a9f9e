"""Makes examples of what a task's statement works through."""

import ast
import re
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.stdin import StdinHarness
from behavsel_cli.inputs.reading.asserts import called_names, merge_inputs
from behavsel_cli.inputs.reading.text import read_text
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, Origin
from behavsel_cli.model.limits import LARGEST_STATEMENT, MEGABYTE
from behavsel_cli.model.programs import Candidate
from behavsel_cli.model.values import Effects, counted
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.tasks.entry import fit_inputs, parameter_names
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.task import Task

_INVISIBLE = dict.fromkeys(map(ord, "\u200b\u200c\u200d\ufeff")) | {0xA0: " "}  # As web pages leave them.
_HTML_BREAK = re.compile(r"</(?:p|pre|div|li|h\d)>|<br */?>")
_HTML_TAG = re.compile(r"</?(?:strong|b|em|i|code|span|p|pre|div|ul|li|h\d|var|sup|img)\b[^<>]*>")


class Statement:
    """With no statement given, it adds nothing."""

    def __init__(self, sources: Sources) -> None:
        given = sources.statement
        self._sources, self._found = sources, 0
        self._place = str(given) if isinstance(given, Path) else f"{sources.place} statement".strip()
        text = read_text(given, LARGEST_STATEMENT) if isinstance(given, Path) else given or ""
        if not isinstance(text, str) or len(text) > LARGEST_STATEMENT:
            raise UsageError(f"{self._place}: it must be text, of at most {LARGEST_STATEMENT // MEGABYTE} MB")
        self._text = _plain(text)

    @property
    def called(self) -> set[str]:
        """Names that may be the entry's. Prose is no guide, since its `gcd(a, b)` names a helper."""
        defined = re.findall(r"\bdef +(\w+)\(", self._text)
        return set(defined[-1:]) or called_names("\n".join(re.findall(r"(?:>>>|\bassert) .*", self._text)))

    @property
    def notices(self) -> list[str]:
        if not self._sources.statement:
            return []
        return [
            f"Found {counted(self._found, 'example') if self._found else 'no examples'} in the statement."
        ]

    def with_samples(self, given: list[Case], task: Task) -> list[Case]:
        """With a contest's samples, if the task is or can be one of standard input."""
        if not self._text or not self._suits_samples(given, task):
            return given
        from behavsel_cli.inputs.reading.samples import contest_samples

        return self._joined(given, contest_samples(self._text, self._place))

    def with_examples(self, given: list[Case], candidates: Sequence[Candidate], entry: str) -> list[Case]:
        if not self._text:
            return given
        from behavsel_cli.inputs.reading.worked_examples import worked_examples

        parameters = parameter_names(candidates, entry)
        guessed, _ = fit_inputs(
            worked_examples(self._text, self._place, entry, parameters), candidates, entry
        )
        cases = [replace(it, examples=it.guesses, guesses=(), origin=Origin.STATEMENT) for it in guessed]
        if cases and _works_in_place(candidates, entry):
            cases = list(map(_about_first_argument, cases))
        return self._joined(given, cases)

    def _suits_samples(self, given: list[Case], task: Task) -> bool:
        if isinstance(task.harness, StdinHarness) or any(isinstance(case.call, Stdin) for case in given):
            return True
        if given or task.harness.entry or self._sources.examples or self._sources.guesses:
            return False
        from behavsel_cli.source.blocks import reads_input

        sources = [program.source for program in task.programs if program.code]
        return 2 * sum(map(reads_input, sources)) >= len(sources)

    def _joined(self, given: list[Case], found: list[Case]) -> list[Case]:
        """What the user says about a call overrules the statement."""
        self._found = len(found)
        settled = {case.identity for case in given if case.examples}
        new = {case.identity: case for case in found if case.identity not in settled}
        return [
            replace(case, origin=Origin.STATEMENT, place=new[case.identity].place)
            if case.identity in new
            else case
            for case in merge_inputs(given, list(new.values()))
        ]


def _plain(text: str) -> str:
    text = re.sub(r"\r\n?", "\n", text).translate(_INVISIBLE)
    if "<strong" in text or "<pre" in text:
        from html import unescape

        return unescape(_HTML_TAG.sub("", _HTML_BREAK.sub("\n", text))).translate(_INVISIBLE)
    return text


def _works_in_place(candidates: Sequence[Candidate], entry: str) -> bool:
    """Whether most candidates are annotated to return nothing."""
    programs = [it.program for it in candidates if "-> None" in it.program.source]
    if 2 * len(programs) < len(candidates):
        return False
    functions = (definitions_of(program).functions.get(entry) for program in programs)
    results = (getattr(function.node, "returns", None) for function in functions if function)
    return 2 * sum(isinstance(it, ast.Constant) and it.value is None for it in results) >= len(candidates)


def _about_first_argument(case: Case) -> Case:
    """For such a function, LeetCode's "Output" is what becomes of its first argument."""
    [example], args = case.examples, case.call.args
    if example.strict or not args or not isinstance(example.value, list):
        return case
    effects = None if example.value == args[0] else Effects([example.value, *args[1:]], "")
    return replace(case, examples=(replace(example, value=effects),))
