"""Puts questions to the user, or shows the reference's answers, and saves the answers."""

import sys
from pathlib import Path
from string import ascii_lowercase

from behavsel_cli.cli.outputs import Guarding
from behavsel_cli.errors import UsageError
from behavsel_cli.features.select.answers import save_answer, typed_answer
from behavsel_cli.model.cases import Case, Expectation, Relation
from behavsel_cli.model.clusters import Question, Reaction
from behavsel_cli.model.values import counted
from behavsel_cli.report.text import expectation_text, notify, typed_lines
from behavsel_cli.tasks.task import Task

_LETTERS = ascii_lowercase[:8]


class Asking(Guarding):
    def loaded(self, task: Task) -> None:
        super().loaded(task)
        self._task = task

    def ask(self, question: Question) -> Expectation | Reaction:
        self.bar.hide()
        return _ask_user(question, self._task.harness.entry)

    def answered(self, case: Case, answer: Expectation | Reaction) -> None:
        entry = self._task.harness.entry
        if self._task.reference:
            said = (
                expectation_text(answer) if isinstance(answer, Expectation) else "no answer, so it is dropped"
            )
            self.notice(f"Asked the reference {case.call_text(entry, 100)}: {said}")
        if (path := self.options.get("save_answers")) and isinstance(answer, Expectation):
            save_answer(Path(path), case, answer, entry)


def _ask_user(question: Question, entry: str | None) -> Expectation | Reaction:
    choices = dict(zip(_LETTERS, question.answers, strict=False))
    if lines := typed_lines(question.input):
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
