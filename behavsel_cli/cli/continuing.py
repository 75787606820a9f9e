"""What `cluster`, `select` and `show` share: one run on a folder, saved so that the next can continue."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

import typer

from behavsel_cli.cli import options
from behavsel_cli.cli.groups import Values, options_of
from behavsel_cli.cli.outputs import Guarding
from behavsel_cli.cli.reports import session
from behavsel_cli.features.select import saved
from behavsel_cli.features.select.records import Selection
from behavsel_cli.features.select.result import ClusterResult
from behavsel_cli.features.select.several import several_answers
from behavsel_cli.features.select.text import misread_inputs
from behavsel_cli.model.values import counted
from behavsel_cli.report.hints import shared_trouble
from behavsel_cli.report.text import notify
from behavsel_cli.sandbox.memo import Memo
from behavsel_cli.tasks.task import GENERATED_BY_DEFAULT

# A saved file never decides the isolation or the exit code, and never starts asking questions.
_INHERITED = {
    option.name: option.default
    for option in options_of(*options.TASK, options.Running)
    if option.name not in ("isolation", "ask", "budget", "min_agreement")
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


def run_folder(context: typer.Context, folder: Path | None, task: Values, running: Values) -> ClusterResult:
    earlier = continued_run(context)
    folder = Path(earlier.folder) if earlier else folder or Path()
    if earlier:
        notify(f"Continuing from the last `{earlier.command}` run, on {folder}.")
    for name in ("reference", "save_answers"):
        if not task.get("ask") and getattr(context.get_parameter_source(name), "name", "") == "COMMANDLINE":
            notify(f"--{name.replace('_', '-')} is for questions, and none are asked without --ask N.")
    memo = Memo(earlier.results if earlier else None)
    terminal = Guarding(context.params)
    if task.get("ask"):
        from behavsel_cli.cli.asking import Asking

        terminal = asking = Asking(context.params)
        task = task | {"oracle": asking.ask}
    reports = {name: Path(path) for name in ("html", "junit") if (path := context.params.get(name))}
    with session(running, reports, terminal, memo) as behavsel:
        result = (behavsel.select if context.info_name == "select" else behavsel.cluster)(folder, **task)
    selection = result.record
    if earlier:
        notify(
            "Nothing has changed, so its results are reused."
            if not memo.missed
            else "Ran the candidates again."
        )
    for hint in (
        *shared_trouble(selection.results.counted_rows()),
        *misread_inputs(selection),
        *several_answers(selection),
    ):
        notify(hint)
    if context.info_name != "show":
        _save(context, folder, memo, selection)
    if path := context.params.get("save_inputs"):
        from behavsel_cli.features.select.answers import save_separating_inputs

        notify(f"Wrote {counted(save_separating_inputs(Path(path), selection), 'input')} to {path}.")
    return result


def _save(context: typer.Context, folder: Path, memo: Memo, selection: Selection) -> None:
    inherited = {
        name: list(map(str, value)) if isinstance(value, list | tuple) else str(value)
        for name, value in context.params.items()
        if name in _INHERITED and value not in (_INHERITED[name], (), [])
    }
    if context.params.get("ask"):
        inherited.setdefault("extra", str(GENERATED_BY_DEFAULT))  # What --ask implied, and is not inherited.
    pick = selection.by_index[selection.selected[0]].path if selection.selected else None
    try:
        saved.save(saved.SavedRun(context.info_name or "", str(folder), inherited, memo.runs, pick))
    except OSError as error:
        notify(f"This run was not saved ({error.strerror}), so the next command must name the folder.")
