"""Runs every step of every run, and compares the results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from behavsel_cli.behaviour.consistency import compare_runs
from behavsel_cli.load.candidates import DEFAULT_GLOB
from behavsel_cli.load.runs import load_runs
from behavsel_cli.model.consistency import Consistency
from behavsel_cli.model.inputs import Input, Sameness
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import CallKind, Candidate, Harness, Program
from behavsel_cli.model.tasks import Sources
from behavsel_cli.run.runner import Runner
from behavsel_cli.workflows.tasks import base_harness


def script_harness(sources: Sources) -> Harness:
    return replace(base_harness(sources), kind=CallKind.SCRIPT)


def run_scripts(programs: Sequence[Program], harness: Harness, runner: Runner) -> list[Outcome]:
    return [outcome for [outcome] in runner.run(programs, [Input()], harness, details=True)]


def check_consistency(
    folder: Path,
    sources: Sources,
    sameness: Sameness,
    runner: Runner,
    known: Mapping[str, Outcome] | None = None,
) -> Consistency:
    """`known` holds the outcomes of sources that have just been run, without helpers."""
    harness = script_harness(sources)
    runs = load_runs(folder, sources.glob or DEFAULT_GLOB, harness.data)
    by_harness: defaultdict[Harness, list[Candidate]] = defaultdict(list)
    outcomes: dict[Candidate, Outcome] = {}
    for run in runs:
        for script in run.scripts:
            if known and not run.helpers and script.program.source in known:
                outcomes[script] = known[script.program.source]
            else:
                by_harness[replace(harness, helpers=run.helpers)].append(script)
    for shared, scripts in by_harness.items():
        results = run_scripts([script.program for script in scripts], shared, runner)
        outcomes.update(zip(scripts, results, strict=True))
    return compare_runs(runs, outcomes, sameness, runner.isolation)
