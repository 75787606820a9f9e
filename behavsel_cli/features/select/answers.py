"""Answers to questions, and telling inputs, as users type and keep them."""

from dataclasses import replace
from pathlib import Path

from behavsel_cli.behaviour.flatten import bare
from behavsel_cli.behaviour.separating import separating_inputs
from behavsel_cli.errors import UsageError
from behavsel_cli.features.select.records import Selection
from behavsel_cli.files import write_atomically
from behavsel_cli.inputs.reading.asserts import read_asserts
from behavsel_cli.inputs.reading.dump import dump_inputs
from behavsel_cli.inputs.reading.inputs_file import with_input_added
from behavsel_cli.inputs.reading.text import read_text
from behavsel_cli.model.calls import Stdin
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.values import render

_MOST_CLUSTERS = 500


def typed_answer(reply: str, item: Case) -> Expectation:
    word, _, name = reply.partition(" ")
    if word == "raises" and name.strip().isidentifier():
        return Expectation(Relation.RAISES, name.strip())
    if isinstance(item.call, Stdin) and reply:
        is_quoted = len(reply) > 1 and reply[0] == reply[-1] and reply[0] in "'\""  # As the choices are.
        reply = reply[1:-1] if is_quoted else reply
        return Expectation(Relation.EQUALS, reply.replace("\\n", "\n"))
    understood = (
        read_asserts(f"assert f() == ({reply})", "answer", "f", trusted=False).inputs if reply else []
    )
    if not understood:
        raise UsageError("That is not a Python literal. Put text in quotes.")
    return replace(understood[0].guesses[0], strict=False)


def save_answer(path: Path, item: Case, answer: Expectation, entry: str | None) -> None:
    """Adds to the file at once, so that an interrupted session loses nothing."""
    if isinstance(item.call, Stdin) or path.suffix in (".yaml", ".yml"):
        write_atomically(path, with_input_added(path, replace(item, examples=(answer,)), entry))
        return
    call = item.call_text(entry.rpartition(".")[2] if entry else None)
    if answer.relation is Relation.RAISES:
        line = f"with pytest.raises({answer.value}):\n    {call}\n"
    else:
        line = f"assert {call} == {render(bare(answer.value))}\n"
    if not read_asserts(line, str(path), entry or "f", trusted=False).inputs:
        line = f"# No literal spells this answer: {line}"
    text = read_text(path) if path.exists() else ""
    write_atomically(path, text + "\n" * (not text.endswith("\n") and bool(text)) + line)


def save_separating_inputs(path: Path, selection: Selection) -> int:
    """Examples are kept too, since they are what tells passing clusters from the rest. Returns the count."""
    if selection.only_checks:
        raise UsageError(f"--save-inputs has nothing to write: {selection.noun}s are not inputs.")
    telling = separating_inputs(selection.best_first[:_MOST_CLUSTERS], selection.inputs) or [0]
    inputs = [item for position, item in enumerate(selection.inputs) if position in telling or item.examples]
    inputs = [item for item in inputs if not item.checks_itself]
    write_atomically(path, dump_inputs(inputs, selection.entry))
    return len(inputs)
