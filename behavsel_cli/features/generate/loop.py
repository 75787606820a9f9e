"""Takes one run from its first draft to its last step.

What comes next follows from what is saved, so continuing a run is the same as starting one.
"""

import ast
from collections.abc import Callable, Iterator
from dataclasses import dataclass

from behavsel_cli.features.generate import prompts
from behavsel_cli.features.generate.plan import Plan, Trial
from behavsel_cli.features.generate.saved import Purpose, SavedRun, Turn


@dataclass(frozen=True)
class Tools:
    ask: Callable[[str], str]
    code_in: Callable[[str], str]  # A reply's code; empty if it has none.
    parse: Callable[[str], list[ast.stmt]]
    attempt: Callable[[str], Trial]
    agree: Callable[[Trial, Trial], bool]


def develop(run: SavedRun, plan: Plan, tools: Tools) -> Iterator[str]:
    """Yields a line of news after each turn."""
    while True:
        if run.turns and run.turns[-1].kept is None:
            tidied = run.turns[-1].code
            run.decide(tools.agree(tools.attempt(tidied), tools.attempt(run.steps[-1])))
        elif turn := _next_turn(run, plan, tools):
            run.add(turn)
        else:
            return
        last = run.turns[-1]
        if last.kept:
            yield f"step {len(run.steps)} ({last.purpose}): {tools.attempt(last.code).summary}"
        elif last.kept is not None:
            yield f"{last.purpose}: {'dropped, since the result changed' if last.code else 'no change'}"


def _next_turn(run: SavedRun, plan: Plan, tools: Tools) -> Turn | None:
    if not run.turns:
        return _draft(Purpose.WRITE, plan.prompt, tools)
    code, last = run.steps[-1], run.turns[-1]
    trial = tools.attempt(code)
    if not trial.works:
        return _repair(run, plan, trial, tools)
    reviews = [turn for turn in run.turns if turn.purpose is Purpose.REVIEW]
    if len(reviews) < plan.feedback_rounds and all(turn.kept for turn in reviews):
        request = prompts.review_request(plan.prompt, code, trial.account)
        reply = tools.ask(request)
        improved = tools.code_in(reply)
        changed = bool(improved) and _meaning(improved, tools) != _meaning(code, tools)
        return Turn(Purpose.REVIEW, request, reply, improved * changed, changed)
    if plan.final_touch and last.purpose is not Purpose.TIDY:
        request = prompts.tidy_request(plan.prompt, code)
        reply = tools.ask(request)
        tidied = tools.code_in(reply)
        changed = tidied not in ("", code)
        return Turn(Purpose.TIDY, request, reply, tidied * changed, None if changed else False)
    return None


def _draft(purpose: Purpose, request: str, tools: Tools) -> Turn:
    """A reply without code is kept as it is: it fails, and that is the model's result."""
    reply = tools.ask(request)
    return Turn(purpose, request, reply, tools.code_in(reply) or reply + "\n", True)


def _repair(run: SavedRun, plan: Plan, trial: Trial, tools: Tools) -> Turn | None:
    purposes = [turn.purpose for turn in run.turns if turn.kept]
    origin = max(at for at, purpose in enumerate(purposes) if purpose is not Purpose.FIX or not at)
    if len(purposes) - 1 - origin < plan.fix_attempts:
        return _draft(Purpose.FIX, prompts.fix_request(plan.prompt, run.steps[-1], trial.account), tools)
    if purposes[origin] is Purpose.REVIEW:  # A review must not cost the run the result that it had.
        return Turn(Purpose.RESTORE, "", "", run.steps[origin - 1], True)
    return None


def _meaning(code: str, tools: Tools) -> object:
    """The same for code that differs only in comments and layout."""
    try:
        return list(map(ast.dump, tools.parse(code)))
    except (SyntaxError, RecursionError):
        return code
