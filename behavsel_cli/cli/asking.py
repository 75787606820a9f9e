"""Puts questions to the user, or shows the reference's answers, and saves the answers."""

import sys
from pathlib import Path
from string import ascii_lowercase

from behavsel_cli.errors import UsageError
from behavsel_cli.model.inputs import Expectation, Relation
from behavsel_cli.model.results import Question, Reaction
from behavsel_cli.model.tasks import Task
from behavsel_cli.model.values import counted
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import expectation_text, notify, stdin_lines
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.answers import save_answer, typed_answer
from behavsel_cli.workflows.selecting import Oracle, reference_oracle

_LETTERS = ascii_lowercase[:8]


def oracle_for(task: Task, runner: Runner, bar: ProgressBar, answers_file: Path | None) -> Oracle:
    entry = task.harness.entry

    def oracle(question: Question) -> Expectation | Reaction:
        if task.reference:
            answer = reference_oracle(task, runner)(question)
            bar.hide()
            said = (
                expectation_text(answer) if isinstance(answer, Expectation) else "no answer, so it is dropped"
            )
            notify(f"Asked the reference {question.input.call_text(entry, 100)}: {said}")
        else:
            bar.hide()
            answer = _ask_user(question, entry)
        if answers_file and isinstance(answer, Expectation):
            save_answer(answers_file, question.input, answer, entry)
        return answer

    return oracle


def _ask_user(question: Question, entry: str | None) -> Expectation | Reaction:
    choices = dict(zip(_LETTERS, question.answers, strict=False))
    if lines := stdin_lines(question.input):
        notify("\n".join(["", *lines, "What should it print?"]))
    else:
        notify(f"\nWhat should {question.input.call_text(entry, 1000)} give?")
    for letter, (outcome, count) in choices.items():
        notify(f"  {letter}) {outcome.text(200)}   ({counted(count, 'candidate')})")
    while True:
        other = "another value, `raises NAME`" if entry else "other output (\\n between lines)"
        notify(f"Type a letter, {other}, `invalid` or `stop`:")
        line = sys.stdin.readline()
        reply = line.strip()
        if not line or reply == Reaction.STOP:
            notify(
                "No more questions." if line else "Standard input has ended, so there are no more questions."
            )
            return Reaction.STOP
        if reply == Reaction.INVALID:
            return Reaction.INVALID
        # A whole program may well print a capital letter.
        if (letter := reply.lower().removesuffix(")") if entry else reply) in choices:
            outcome = choices[letter][0]
            if outcome.failure:
                return Expectation(Relation.RAISES, outcome.failure.names[0])
            return Expectation(Relation.EQUALS, outcome.value)
        try:
            return typed_answer(reply, question.input)
        except UsageError as error:
            notify(str(error))
