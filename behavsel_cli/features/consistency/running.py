"""Runs every step of every run, and compares the results."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from behavsel_cli.features.consistency.comparing import compare_runs
from behavsel_cli.features.consistency.records import Consistency, ScriptRun
from behavsel_cli.features.consistency.runs import load_runs
from behavsel_cli.harnesses.script import ScriptHarness
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.sandbox.runner import Runner
from behavsel_cli.tasks.candidates import DEFAULT_GLOB, candidates_from_sources
from behavsel_cli.tasks.loading import harness_of, source_strings
from behavsel_cli.tasks.options import Sources


def check_consistency(
    scripts: Path | Sequence[str],
    sources: Sources,
    sameness: Sameness,
    runner: Runner,
    known: Mapping[tuple[str, str], Outcome] | None = None,
) -> Consistency:
    """`known` holds the outcomes of steps that have just been run without helpers, by run and source."""
    harness = harness_of(ScriptHarness, sources)
    if isinstance(scripts, Path):
        runs = load_runs(scripts, sources.glob or DEFAULT_GLOB, harness.data)
    else:
        runs = [ScriptRun(it.path, [it]) for it in candidates_from_sources(source_strings(scripts), "script")]
    steps = [(run, script) for run in runs for script in run.scripts]
    outcomes = {
        script: known[run.name, script.program.source]
        for run, script in steps
        if known and not run.helpers and (run.name, script.program.source) in known
    }
    waiting = {
        script: (run.name, replace(script.program, files=run.helpers))
        for run, script in steps
        if script not in outcomes
    }
    outcomes.update(zip(waiting, harness.results(runner, list(waiting.values())), strict=True))
    return compare_runs(runs, outcomes, sameness, runner.isolation(harness))
