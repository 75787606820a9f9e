"""Finds the code for a kind of call, importing only that."""

from __future__ import annotations

from .caller import Caller


def caller_for(kind: str) -> type[Caller]:
    if kind == "stdin":
        from .whole_program import StdinCaller

        return StdinCaller
    if kind == "script":
        from .script import ScriptCaller

        return ScriptCaller
    if kind == "probe":
        from .probes import ProbeCaller

        return ProbeCaller
    from .functions import FunctionCaller

    return FunctionCaller
