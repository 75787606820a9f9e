"""Gives programs what LeetCode would, and says what was done to the candidates' text."""

from collections import Counter
from collections.abc import Sequence
from contextlib import suppress
from dataclasses import replace
from functools import cache
from pathlib import Path

from behavsel_cli import child
from behavsel_cli.inputs.reading.folders import listed
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.model.values import counted
from behavsel_cli.source.definitions import definitions_of
from behavsel_cli.source.leetcode import is_solution_class, lent_lines, mentions_nodes, node_shapes
from behavsel_cli.source.names import bound_names, line_range
from behavsel_cli.source.syntax import FunctionNode, parse
from behavsel_cli.tasks.task import Task

_ADAPTER_MODULE = "_behavsel_nodes"
_NAMED_CANDIDATES = 3


def lend(task: Task, called_by_python: bool = False) -> Task:
    """Doing it twice changes nothing."""
    everyone = [*task.candidates, task.reference] if task.reference else task.candidates
    adapter = _adapter(everyone, task.harness.entry, called_by_python)

    @cache
    def changed(program: Program) -> tuple[Program, tuple[str, ...]]:
        program, names = with_imports(program, task.harness.prelude)
        return _with_adapter(program, adapter), names

    def lent(candidate: Candidate) -> Candidate:
        program, names = changed(candidate.program)
        if program is candidate.program:
            return candidate
        return replace(candidate, program=program, lent=candidate.lent or names)

    candidates = list(map(lent, task.candidates))
    notices = list(dict.fromkeys([*_notices(candidates, adapter), *task.notices]))
    return replace(
        task, candidates=candidates, reference=task.reference and lent(task.reference), notices=notices
    )


def named(candidates: Sequence[Candidate]) -> str:
    names = [Path(it.path).name for it in candidates[:_NAMED_CANDIDATES]]
    return ", ".join([*names, "…"] if len(candidates) > _NAMED_CANDIDATES else names)


def with_imports(program: Program, prelude: str) -> tuple[Program, tuple[str, ...]]:
    """And the names that were lent."""
    if not is_solution_class(program.source) or program.code is None:
        return program, ()
    provided: set[str] = set()
    with suppress(SyntaxError):  # The run reports it.
        provided = bound_names(parse(prelude))
    names, header = lent_lines(program.source, provided)
    if not names:
        return program, ()
    lines = program.source.split("\n")
    numbers = [program.line_in_file(at) for at in range(1, len(lines) + 1)]
    futures = [it for it in parse(program.source)[:9] if getattr(it, "module", "") == "__future__"]
    at = line_range(futures[-1])[-1] if futures else 0
    header = [*"\n".join(header).lstrip().split("\n"), "", ""]
    lines[at:at], numbers[at:at] = header, [0] * len(header)
    return replace(program, source="\n".join(lines), lines=tuple(numbers)), tuple(names)


def _adapter(candidates: Sequence[Candidate], entry: str | None, called_by_python: bool) -> str:
    """Most candidates' annotations serve for all, so one that has none is called in the same way."""
    votes: Counter[object] = Counter()
    for program in dict.fromkeys(
        it.program for it in candidates if entry and mentions_nodes(it.program.source)
    ):
        function = definitions_of(program).functions.get(entry or "")
        if function and isinstance(function.node, FunctionNode):
            parameters, result = node_shapes(function.node, function.signature.parameters)
            # Python can take nodes back, so only its passing lists for nodes shows that it wants lists.
            if any(parameters) or (result and not called_by_python):
                votes[f"{entry!r}, {parameters!r}, {result!r}"] += 1
    if not votes:
        return ""
    return f"\n__import__({_ADAPTER_MODULE!r}).adapt(globals(), {votes.most_common(1)[0][0]})\n"


def _with_adapter(program: Program, adapter: str) -> Program:
    if not adapter or program.adapter or program.unreadable:
        return program
    own = [program.line_in_file(at) for at in range(1, program.source.count("\n") + 2)]
    return replace(
        program,
        source=program.source + adapter,
        lines=(*own, 0),
        adapter=adapter,
        files=(*program.files, _adapter_file()),
    )


@cache
def _adapter_file() -> tuple[str, bytes]:
    return f"{_ADAPTER_MODULE}.py", Path(child.__file__).with_name("calling").joinpath(
        "nodes.py"
    ).read_bytes()


def _notices(candidates: Sequence[Candidate], adapter: str) -> list[str]:
    notices = []
    if replies := [it for it in candidates if it.from_markdown]:
        count = counted(len(replies), "reply", "replies")
        notices.append(f"Took the code out of {count}, without Markdown, prose or drafts: {named(replies)}.")
    if borrowers := [it for it in candidates if it.lent]:
        names = listed(sorted({name for it in borrowers for name in it.lent}))
        notices.append(f"Lent {names} to {counted(len(borrowers), 'candidate')}, as LeetCode does.")
    if adapter:
        notices.append("Linked lists and trees are built from lists, and shown as lists, as on LeetCode.")
    return notices
