"""Runs every step of every run, and compares the results."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from behavsel_cli.features.consistency.comparing import compare_runs
from behavsel_cli.features.consistency.records import Consistency, ScriptRun
from behavsel_cli.features.consistency.runs import load_runs
from behavsel_cli.harnesses.script import ScriptHarness
from behavsel_cli.model.outcomes import Outcome
from behavsel_cli.model.programs import Candidate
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
    known: Mapping[str, Outcome] | None = None,
) -> Consistency:
    """`known` holds the outcomes of sources that have just been run, without helpers."""
    harness = harness_of(ScriptHarness, sources)
    if isinstance(scripts, Path):
        runs = load_runs(scripts, sources.glob or DEFAULT_GLOB, harness.data)
    else:
        runs = [ScriptRun(it.path, [it]) for it in candidates_from_sources(source_strings(scripts), "script")]
    by_harness: defaultdict[ScriptHarness, list[Candidate]] = defaultdict(list)
    outcomes: dict[Candidate, Outcome] = {}
    for run in runs:
        for script in run.scripts:
            if known and not run.helpers and script.program.source in known:
                outcomes[script] = known[script.program.source]
            else:
                by_harness[replace(harness, helpers=run.helpers)].append(script)
    for shared, steps in by_harness.items():
        results = shared.results(runner, [script.program for script in steps])
        outcomes.update(zip(steps, results, strict=True))
    return compare_runs(runs, outcomes, sameness, runner.isolation(harness))
