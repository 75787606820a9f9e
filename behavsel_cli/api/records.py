"""Each feature's options, imported on first use: making them all would add a tenth to every start."""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from behavsel_cli.features.batch.options import BatchOptions as BatchOptions
    from behavsel_cli.features.changes.options import ChangesOptions as ChangesOptions
    from behavsel_cli.features.consistency.options import ConsistencyOptions as ConsistencyOptions
    from behavsel_cli.features.diff.options import DiffOptions as DiffOptions
    from behavsel_cli.features.fit.options import FitOptions as FitOptions
    from behavsel_cli.features.generate.options import GenerateOptions as GenerateOptions
    from behavsel_cli.features.score.options import ScoreOptions as ScoreOptions
    from behavsel_cli.features.score.options import ScoreSamplesOptions as ScoreSamplesOptions
    from behavsel_cli.features.select.options import SelectOptions as SelectOptions
    from behavsel_cli.features.synth.options import SynthOptions as SynthOptions
else:

    def __getattr__(name: str) -> type:
        if not name.endswith("Options"):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        feature = name.removesuffix("Options").removesuffix("Samples").lower()
        return getattr(import_module(f"behavsel_cli.features.{feature}.options"), name)
