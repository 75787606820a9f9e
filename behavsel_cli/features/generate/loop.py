"""Takes one run from its first draft to its last step.

What comes next follows from what is saved, so continuing a run is the same as starting one.
"""

import ast
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from behavsel_cli.features.generate import prompts
from behavsel_cli.features.generate.plan import Draft, Plan, Trial
from behavsel_cli.features.generate.saved import Purpose, SavedRun, Turn
from behavsel_cli.source.blocks import answer_in, fenced_blocks
from behavsel_cli.source.replies import program_in
from behavsel_cli.source.syntax import parse

# As a review's last words, so that any code before them was only weighed up.
_NO_CHANGE = re.compile(
    r"\bno changes?(?: (?:is |are )?(?:needed|required|necessary))?[.!*]*\Z", re.IGNORECASE
)


@dataclass(frozen=True)
class Services:
    ask: Callable[[str], str]
    attempt: Callable[[Draft], Trial]
    agree: Callable[[Trial, Trial], bool]


def develop(run: SavedRun, plan: Plan, services: Services) -> Iterator[str]:
    """Yields a line of news after each turn."""
    while True:
        if run.turns and run.turns[-1].kept is None:
            tidied = run.turns[-1].code
            run.decide(
                services.agree(*(services.attempt(Draft(run.name, it)) for it in (tidied, run.steps[-1])))
            )
        elif turn := _next_turn(run, plan, services):
            run.add(turn)
        else:
            return
        last = run.turns[-1]
        if last.kept:
            trial = services.attempt(Draft(run.name, last.code))
            yield f"step {len(run.steps)} ({last.purpose}): {trial.summary}"
        elif last.kept is not None:
            yield f"{last.purpose}: {'dropped, since the result changed' if last.code else 'no change'}"


def _next_turn(run: SavedRun, plan: Plan, services: Services) -> Turn | None:
    if not run.turns:
        return _written(Purpose.WRITE, plan.prompt, plan, services)
    code, last = run.steps[-1], run.turns[-1]
    trial = services.attempt(Draft(run.name, code))
    if not trial.works:
        return _repair(run, plan, trial, services)
    reviews = [turn for turn in run.turns if turn.purpose is Purpose.REVIEW]
    if len(reviews) < plan.feedback_rounds and all(turn.kept for turn in reviews):
        request = prompts.review_request(plan.prompt, code, trial.account)
        reply = services.ask(request)
        improved = "" if _NO_CHANGE.search(answer_in(reply).strip()[-200:]) else _code_in(reply, plan)
        changed = bool(improved) and _meaning(improved) != _meaning(code)
        return Turn(Purpose.REVIEW, request, reply, improved if changed else "", changed)
    if plan.final_touch and last.purpose is not Purpose.TIDY:
        request = prompts.tidy_request(plan.prompt, code)
        reply = services.ask(request)
        tidied = _code_in(reply, plan)
        changed = tidied not in ("", code)
        return Turn(Purpose.TIDY, request, reply, tidied if changed else "", None if changed else False)
    return None


def _written(purpose: Purpose, request: str, plan: Plan, services: Services) -> Turn:
    """A reply without code is kept as it is: it fails, and that is the model's result."""
    reply = services.ask(request)
    return Turn(purpose, request, reply, _code_in(reply, plan) or reply + "\n", True)


def _repair(run: SavedRun, plan: Plan, trial: Trial, services: Services) -> Turn | None:
    purposes = [turn.purpose for turn in run.turns if turn.kept]
    origin = max(at for at, purpose in enumerate(purposes) if purpose is not Purpose.FIX or not at)
    if len(purposes) - 1 - origin < plan.fix_attempts:
        request = prompts.fix_request(plan.prompt, run.steps[-1], trial.account)
        return _written(Purpose.FIX, request, plan, services)
    if purposes[origin] is Purpose.REVIEW:  # A review must not cost the run the result that it had.
        return Turn(Purpose.RESTORE, "", "", run.steps[origin - 1], True)
    return None


def _code_in(reply: str, plan: Plan) -> str:
    """Empty if the reply has no code. A draft in the model's reasoning is not its answer."""
    program = program_in(reply, script=plan.entry is None)
    # A script may be a lone expression, which only its label tells from sample output.
    labelled = [block.code for block in fenced_blocks(answer_in(reply)) if block.label and block.is_python]
    code = program.source if program else "".join(labelled[-1:])
    return code.lstrip("\n").rstrip() + "\n" if code.strip() else ""


def _meaning(code: str) -> object:
    """The same for code that differs only in comments and layout."""
    try:
        return list(map(ast.dump, parse(code)))
    except (SyntaxError, RecursionError):
        return code
