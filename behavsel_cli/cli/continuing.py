"""What `cluster`, `select` and `show` share: one run on a folder, saved so that the next can continue."""

from collections.abc import Callable
from inspect import signature
from pathlib import Path
from typing import Any

import typer

from behavsel_cli.cli.options import run_options, source_options, strategy_options
from behavsel_cli.model.programs import RunSettings
from behavsel_cli.model.results import Selection
from behavsel_cli.model.tasks import GENERATED_BY_DEFAULT, Sources, Strategy
from behavsel_cli.report.hints import misread_inputs, shared_trouble
from behavsel_cli.report.progress import ProgressBar
from behavsel_cli.report.text import notify
from behavsel_cli.run.memo import Memo
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows import saved

# A saved file never decides the isolation, and never starts asking questions.
_INHERITED = {
    name: option.default
    for group in (source_options, strategy_options, run_options)
    for name, option in signature(group).parameters.items()
    if name not in ("isolation", "ask", "budget")
}
_CONTINUED = "behavsel.continued"


def continue_from(*commands: str) -> Callable[[typer.Context, Any], Any]:
    """An eager callback that makes the last run's options this command's defaults."""

    def inherit(context: typer.Context, folder: Any) -> Any:
        run = None if folder is not None or context.resilient_parsing else saved.last(*commands)
        if run:
            context.default_map = {name: value for name, value in run.options.items() if name in _INHERITED}
            context.meta[_CONTINUED] = run
        return folder

    return inherit


def continued_run(context: typer.Context) -> saved.SavedRun | None:
    run: saved.SavedRun | None = context.meta.get(_CONTINUED)
    return run


def run_folder(
    context: typer.Context,
    folder: Path | None,
    sources: Sources,
    strategy: Strategy,
    settings: RunSettings,
    answers_file: Path | None = None,
) -> Selection:
    earlier = continued_run(context)
    folder = Path(earlier.folder) if earlier else folder or Path()
    if earlier:
        notify(f"Continuing from the last `{earlier.command}` run, on {folder}.")
    for name in ("reference", "save_answers"):
        if not strategy.ask and getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE":
            notify(f"--{name.replace('_', '-')} is for questions, and none are asked without --ask N.")
    memo = Memo(earlier.results if earlier else None)
    with ProgressBar("programs") as bar, Runner(settings, bar.update, memo) as runner:
        # Imported here, so that it happens while the fork servers start.
        from behavsel_cli.cli.outputs import check_outputs
        from behavsel_cli.workflows.selecting import select
        from behavsel_cli.workflows.tasks import load_task

        task = load_task(folder, sources)
        check_outputs(context.params, sources, task, folder)
        for notice in task.notices:
            notify(notice)
        oracle = None
        if strategy.ask:
            from behavsel_cli.cli.asking import oracle_for

            oracle = oracle_for(task, runner, bar, answers_file)
        selection = select(task, strategy, runner, oracle=oracle)
    if earlier:
        notify(
            "Nothing has changed, so its results are reused."
            if not memo.missed
            else "Ran the candidates again."
        )
    for hint in (*shared_trouble(selection.rows.values()), *misread_inputs(selection)):
        notify(hint)
    if context.info_name != "show":
        _save(context, folder, memo, selection)
    return selection


def _save(context: typer.Context, folder: Path, memo: Memo, selection: Selection) -> None:
    options = {
        name: list(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in context.params.items()
        if name in _INHERITED and value not in (_INHERITED[name], (), [])
    }
    if context.params.get("ask"):
        options.setdefault("extra", str(GENERATED_BY_DEFAULT))  # What --ask implied, and is not inherited.
    pick = selection.by_index[selection.selected[0]].path if selection.selected else None
    try:
        saved.save(saved.SavedRun(context.info_name or "", str(folder), options, memo.runs, pick))
    except OSError as error:
        notify(f"This run was not saved ({error.strerror}), so the next command must name the folder.")
