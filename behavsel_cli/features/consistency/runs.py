"""Finds the runs in a folder: single scripts, and subfolders of steps."""

import os
from collections.abc import Collection
from fnmatch import fnmatchcase
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.features.consistency.records import ScriptRun
from behavsel_cli.inputs.reading.folders import file_identities, list_folder, listed
from behavsel_cli.inputs.reading.text import FileError, read_text
from behavsel_cli.model.programs import Candidate, Program
from behavsel_cli.source.imports import imported_modules
from behavsel_cli.source.notebooks import notebook_source
from behavsel_cli.tasks.candidates import DEFAULT_GLOB, load_listed
from behavsel_cli.tasks.helpers import find_helpers

_STEP_PREFIX = "step"


def load_runs(folder: Path, glob: str = DEFAULT_GLOB, data: Collection[Path] = ()) -> list[ScriptRun]:
    """In natural order. Folders of `data`, and Python packages, are not runs."""
    entries, not_runs = list_folder(folder), file_identities(data)
    scripts: dict[str, list[Candidate]] = {}
    subfolders = set()
    for entry in entries:
        if not entry.is_dir():
            if fnmatchcase(entry.name, glob):
                scripts[entry.name] = [_script(folder, entry, glob)]
        elif not_runs.isdisjoint(file_identities([entry])) and (steps := _steps_in(folder / entry.name)):
            scripts[entry.name] = steps
            subfolders.add(entry.name)
    if not scripts:
        present = f"It holds {listed([entry.name for entry in entries])}" if entries else "It is empty"
        raise UsageError(
            f"{folder}: no runs. {present}. A run is a script named like {glob} (--glob sets another "
            "pattern), or a subfolder of steps such as run_1/step_1.py"
        )
    every = [script for steps in scripts.values() for script in steps]
    own = {name: _own_helpers(folder / name, scripts[name]) for name in subfolders}
    sources = [script.program.source for script in every]
    sources += [content.decode(errors="replace") for helpers in own.values() for content in helpers.values()]
    shared = {
        name: content
        for name, content in find_helpers(folder, sources, [Path(script.path) for script in every])
        if name.partition("/")[0] not in subfolders
    }
    return [
        ScriptRun(name, steps, tuple(sorted((shared | own.get(name, {})).items())))
        for name, steps in scripts.items()
    ]


def _script(folder: Path, entry: os.DirEntry[str], glob: str) -> Candidate:
    path = folder / entry.name
    if path.suffix != ".ipynb" or not entry.is_file(follow_symlinks=False):
        [script] = load_listed(folder, [(0, entry)], glob)  # It refuses pipes, and links to other files.
        if path.suffix != ".ipynb" or script.program.unreadable:
            return script
    try:
        program = Program(notebook_source(read_text(path)))
    except (FileError, ValueError) as error:
        program = Program("", unreadable=error.cause if isinstance(error, FileError) else str(error))
    return Candidate(0, str(path), program)


def _own_helpers(folder: Path, steps: list[Candidate]) -> dict[str, bytes]:
    sources = [step.program.source for step in steps]
    return dict(find_helpers(folder, sources, [Path(step.path) for step in steps]))


def _steps_in(folder: Path) -> list[Candidate]:
    """Its scripts, other than the modules that they import."""
    files = [entry for entry in list_folder(folder) if entry.name.endswith(".py") and not entry.is_dir()]
    names = [entry.name for entry in files]
    if "__init__.py" in names and not any(name.startswith(_STEP_PREFIX) for name in names):
        return []
    scripts = dict(zip(names, load_listed(folder, enumerate(files), "*.py"), strict=True))
    imported = {
        f"{module}.py"
        for name, script in scripts.items()
        for module in imported_modules(script.program.source) - {os.path.splitext(name)[0]}
    }
    return [
        script
        for name, script in scripts.items()
        if name.startswith(_STEP_PREFIX) or name not in {*imported, "__init__.py"}
    ]
