"""Joins a prompt and what a model wrote after it, where the two don't make a program as they are."""

import re
from collections.abc import Iterator
from textwrap import indent

from behavsel_cli.source.blocks import answer_in, fenced_blocks, indent_of, is_prose
from behavsel_cli.source.replies import program_in
from behavsel_cli.source.syntax import compiles

_DEF = re.compile(r"^([ \t]*)(?:async +)?def +(\w+)", re.MULTILINE)
_TOP_DEFINITION = re.compile(r"^(?>(?:@.*\n)*)(?:(?:async +)?def|class) ", re.MULTILINE)
_NEXT_DEFINITION = re.compile(r"@|(?:async|def|class)\b|if __name")
_SETS_A_NAME = re.compile(r"^\s*(?:import |from \S+ import |\w[^=\n]*=)", re.MULTILINE)
_MOST_CUTS = 10  # Each costs a few compilations.


def entry_of(prompt: str) -> str | None:
    """The function that a prompt or a stub leaves to be written."""
    return next((name for _, name in reversed(_DEF.findall(prompt))), None)


def mended(prompt: str, completion: str) -> str | None:
    """None if no reading of the completion compiles."""
    answer = answer_in(completion)
    program, entry = program_in(answer), entry_of(prompt)
    if program and program.code and (entry is None or re.search(rf"\bdef +{entry}\b", program.source)):
        starts = [found.start() for found in _TOP_DEFINITION.finditer(prompt)]
        if not (starts or _SETS_A_NAME.search(prompt)):  # A title can parse as Python, and then fail.
            return program.source
        head = prompt[: starts[-1]] if starts else prompt.rstrip() + "\n"
        return head + program.source if compiles(head + program.source) else program.source
    if entry is None:
        return None
    sources = (prompt.rstrip() + "\n" + body + "\n" for body in _bodies(answer, _body_indent(prompt)))
    return next(filter(compiles, sources), None)


def _body_indent(prompt: str) -> str:
    last = list(_DEF.finditer(prompt))[-1]
    inner = (line[: indent_of(line)] for line in prompt[last.start() :].split("\n") if line.strip())
    has_body = not prompt.rstrip().endswith(":")
    return min((it for it in inner if has_body and len(it) > len(last[1])), key=len, default=last[1] + "    ")


def _bodies(answer: str, margin: str) -> Iterator[str]:
    """Readings of the answer as the function's body, the longest first."""
    before_fence = re.split(r"^[ \t]*(?:```|~~~)", answer, maxsplit=1, flags=re.MULTILINE)[0]
    fenced = ("\n".join(block.lines) for block in reversed(fenced_blocks(answer)) if block.is_python)
    for text in [before_fence, *fenced][:_MOST_CUTS]:
        lines = text.rstrip().split("\n")
        first = next((at for at, line in enumerate(lines) if line.strip() and not _is_remark(line)), None)
        if first is None:
            continue
        lines = lines[first:]
        cuts = [
            at for at, line in enumerate(lines) if at and (_NEXT_DEFINITION.match(line) or _is_remark(line))
        ]
        for end in [len(lines), *cuts[:_MOST_CUTS][::-1]]:
            yield "\n".join([margin + lines[0].lstrip(), *lines[1:end]])
            own = indent_of(lines[0])
            yield indent("\n".join(line[min(own, indent_of(line)) :] for line in lines[:end]), margin)


def _is_remark(line: str) -> bool:
    return not indent_of(line) and is_prose(line)
