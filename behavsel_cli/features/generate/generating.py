"""Has a model develop each run, and compares the results."""

import os
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from itertools import islice
from pathlib import Path

from behavsel_cli.behaviour.sameness import same_outcomes
from behavsel_cli.errors import BehavselError, UsageError, require_extra
from behavsel_cli.features.consistency.comparing import comparable
from behavsel_cli.features.consistency.result import ConsistencyResult
from behavsel_cli.features.consistency.running import check_consistency
from behavsel_cli.features.generate import prompts
from behavsel_cli.features.generate.endpoint import Endpoint, endpoint_of
from behavsel_cli.features.generate.loop import Services, develop
from behavsel_cli.features.generate.options import GenerateOptions
from behavsel_cli.features.generate.plan import Draft, Plan, Trial
from behavsel_cli.features.generate.result import GenerateResult, SolutionsResult
from behavsel_cli.features.generate.saved import SavedRun, claimed_folder
from behavsel_cli.features.generate.scheduler import Scheduler
from behavsel_cli.features.generate.trials import FunctionTrials, ScriptTrials
from behavsel_cli.harnesses.script import ScriptHarness
from behavsel_cli.inputs.reading.folders import listed
from behavsel_cli.inputs.reading.text import read_source
from behavsel_cli.model.programs import Program
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import counted
from behavsel_cli.report.documents import document
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.options import Sources

_MOST_FILES_NAMED = 40
_LARGEST_SETTINGS_FILE = 1 << 20
_FIND_PACKAGES = """
from importlib.util import find_spec
names = "numpy scipy pandas skimage sklearn matplotlib PIL cv2 tifffile seaborn statsmodels sympy networkx"
", ".join(filter(find_spec, names.split()))
"""


def generate(
    prompt: str, sources: GenerateOptions, runner: Runner, notify: Callable[[str], None]
) -> GenerateResult:
    prompt = prompt.strip()
    if not prompt:
        raise UsageError("The prompt is empty. Describe the task, or name a file that does.")
    endpoint, sameness = endpoint_of(sources), sources.sameness()
    require_extra("generate", "`generate`")
    from behavsel_cli.features.generate.chat import Chat

    turns = sources.fix_attempts, sources.feedback_rounds, sources.final_touch
    plan = Plan(
        endpoint.redact(prompt), Path(sources.output), sources.runs, sources.parallel, *turns, sources.entry
    )
    if endpoint.exposes_key:
        notify(f"Warning: the key in {endpoint.key_variable} travels unencrypted to an http:// address.")
    trials = _trials(plan, sources, sameness, runner)
    _check_key_is_hidden(endpoint, sources.data_folders)
    # Running this first also proves the sandbox before anything is paid for.
    [packages] = ScriptHarness().results(runner, [("", Program(_FIND_PACKAGES))])
    files = list(islice(_data_files(sources.data_folders), _MOST_FILES_NAMED + 1))
    if len(files) > _MOST_FILES_NAMED:
        files[-1] = "and more"
    instructions = prompts.instructions(plan.entry, packages.value or "", files)

    def try_all(drafts: list[Draft]) -> list[Trial]:
        return [replace(trial, account=endpoint.redact(trial.account)) for trial in trials(drafts)]

    scheduler = Scheduler(try_all, notify)
    ask = partial(Chat(endpoint, scheduler.notify).ask, instructions)
    services = Services(ask, scheduler.attempt, partial(_agree, sameness))
    with claimed_folder(plan, endpoint.model):
        runs = [SavedRun(plan, position, read_source) for position in range(plan.runs)]
        notify(endpoint.redact(f"Asking {endpoint.model} at {endpoint.url} for {counted(plan.runs, 'run')}."))
        if saved := sum(len(run.steps) for run in runs):
            notify(f"Continuing from the {counted(saved, 'step')} in {plan.output}.")
        scheduler.run_all(runs, lambda run: develop(run, plan, services), plan.parallel)
    started = [run for run in runs if run.steps]
    if len(started) > 1 and len({run.turns[0].reply for run in started}) == 1:
        notify(
            "Every run got the same first reply, so agreement says little. "
            "Raise --temperature, or have the server sample."
        )
    reasons = {run.name: scheduler.unfinished[run.name] for run in runs if run.name in scheduler.unfinished}
    unfinished = _unfinished_text(reasons) if reasons else ""
    if started and isinstance(trials, ScriptTrials):
        result = ConsistencyResult(check_consistency(plan.output, sources, sameness, runner, trials.outcomes))
        result.min_agreement, result.unfinished = sources.min_agreement, unfinished
        return result
    if not started:
        raise BehavselError(unfinished)
    paths = [str(run.solution) for run in started if run.solution]
    solutions = SolutionsResult(
        document(runner.isolation(ScriptHarness()), {"entry": plan.entry, "solutions": paths})
    )
    solutions.unfinished = unfinished
    return solutions


def _unfinished_text(reasons: dict[str, str]) -> str:
    lines = [
        f"{listed([name for name in reasons if reasons[name] == reason])}: {reason}."
        for reason in dict.fromkeys(reasons.values())
    ]
    return "\n".join(["Some runs are unfinished.", *lines, "Repeat the command to continue them."])


def _trials(
    plan: Plan, sources: Sources, sameness: Sameness, runner: Runner
) -> ScriptTrials | FunctionTrials:
    if plan.entry is None:
        if sources.inputs or sources.examples:
            raise UsageError("--inputs and --examples are for a function: name it with --entry.")
        return ScriptTrials(sources, runner)
    if not all(map(str.isidentifier, plan.entry.split("."))):
        raise UsageError(f"--entry {plan.entry}: give a function's name.")
    trials = FunctionTrials(sources, plan.entry, sameness, runner)
    if plan.final_touch and not trials.inputs:
        raise UsageError("--final-touch checks that results stay the same, so give --inputs or --examples.")
    return trials


def _check_key_is_hidden(endpoint: Endpoint, data: tuple[Path, ...]) -> None:
    """`--data .` in a project's folder would hand scripts the file that the key is usually kept in."""
    for path in (path for folder in data for path in folder.glob("*.env*") if path.is_file()):
        with path.open(errors="replace") as file:
            content = file.read(_LARGEST_SETTINGS_FILE)
        if endpoint.redact(content) != content:
            raise UsageError(
                f"{path} holds the key, and scripts could read it. Give --data a narrower folder."
            )


def _data_files(data: tuple[Path, ...]) -> Iterator[str]:
    """As scripts see them. Hidden files are not named."""
    for root in map(os.path.abspath, data):
        for folder, subfolders, names in os.walk(root):
            subfolders[:] = sorted(name for name in subfolders if not name.startswith("."))
            seen_as = os.path.relpath(folder, os.path.dirname(root))
            yield from (f"{seen_as}/{name}" for name in sorted(names) if not name.startswith("."))


def _agree(sameness: Sameness, first: Trial, second: Trial) -> bool:
    forms = ([comparable(outcome, sameness) for outcome in trial.outcomes] for trial in (first, second))
    pairs = zip(*forms, strict=True)
    return first.works == second.works and all(same_outcomes(one, other, sameness) for one, other in pairs)
