"""The parent's side of the sieve: writes its programs, and reads their reports."""

import marshal
import math
import re
from collections.abc import Sequence
from importlib.resources import files
from typing import Any, NamedTuple

from behavsel_cli.child.sifting.fill_order import FillOrder, digits
from behavsel_cli.child.sifting.mismatch import ANYTHING
from behavsel_cli.child.sifting.sieve import BLOCK_SECONDS, HOLES
from behavsel_cli.features.synth.checking import Run
from behavsel_cli.features.synth.records import Answered, Fill, HoleKind, Sketch
from behavsel_cli.features.synth.state import is_read_on_loading, sketch_may_keep_state
from behavsel_cli.harnesses.function import FunctionHarness
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case, Relation
from behavsel_cli.model.outcomes import Kind, Outcome
from behavsel_cli.model.programs import Program, RunSettings
from behavsel_cli.model.sameness import Sameness
from behavsel_cli.model.values import Alias, Array
from behavsel_cli.sandbox.setup import FULL
from behavsel_cli.source.imports import imported_modules
from behavsel_cli.source.state import module_name, stateful_helpers

Span = tuple[int, int]  # Positions in the order of fills, from the first up to the second.
Block = list[Span]

_PACKAGE = "_behavsel_sieve"
_MODULES = ("__init__", "seeds", *(f"sifting/{it}" for it in ("__init__", "fill_order", "mismatch", "sieve")))
_PORTABLE = 2
_SLACK = 0.03
_CATCHES = re.compile(rb"\b(?:try|with)\b")


class Sifted(NamedTuple):
    reached: int  # The block is done below this position.
    hits: list[int]
    cuts: list[int]


def sieve_harness(helpers: dict[str, bytes]) -> FunctionHarness:
    """Each fork server imports the sieve once. The prelude binds no name, so programs don't see it."""
    child = files("behavsel_cli.child")
    own = {f"{_PACKAGE}/{name}.py": child.joinpath(f"{name}.py").read_bytes() for name in _MODULES}
    return FunctionHarness(
        prelude=f"__import__('{_PACKAGE}.sifting.sieve')", helpers=tuple(sorted((helpers | own).items()))
    )


class Sifter:
    def __init__(
        self,
        sketch: Sketch,
        entry: str,
        helpers: dict[str, bytes],
        sameness: Sameness,
        settings: RunSettings,
        run: Run,
    ) -> None:
        self._run = run
        integers, constants = sketch.places(HoleKind.INTEGER), sketch.places(HoleKind.CONSTANT)
        syntax = sketch.places(HoleKind.SYNTAX)
        self._sizes = [len(sketch.holes[place].values) for place in syntax]
        self._places = [*integers, *constants, *syntax]
        shape = (sketch.integers.start, sketch.integers.stop - 1, len(integers), math.prod(self._sizes))
        pools = [sketch.holes[place].values for place in constants]
        self._order = FillOrder(*shape, [range(len(pool)) for pool in pools])
        stateful = stateful_helpers(helpers)
        self.keeps_state = sketch_may_keep_state(sketch, helpers.keys() - stateful)
        # Named in the program, they are loaded by the server, or at least before any timer runs.
        self._imports = "".join(
            f"try: __import__({name!r})\nexcept BaseException: pass\n"
            for name in sorted(imported_modules(sketch.filled(sketch.first_fill)))
        )
        may_catch = any(map(_CATCHES.search, (*map(str.encode, sketch.parts), *helpers.values())))
        self._job = _with_holes_as_variables(sketch) | {
            "entry": entry,
            "order": (*shape, pools),
            "keeps_state": self.keeps_state,
            "helpers": sorted(map(module_name, stateful)),
            "seed": settings.seed,
            # A fill that could catch a MemoryError must have all its memory from the start.
            "spare_memory": 0 if may_catch else settings.memory or FunctionHarness.memory,
            "rtol": sameness.rtol,
            "atol": max(sameness.atol, 2 * sameness.residue()),  # Two residues may have opposite signs.
            "unordered": sameness.unordered,
        }
        self._packed = b""

    def fill_at(self, position: int) -> Fill:
        variant, fills = next(self._order.runs(position))
        integers, *constants = next(fills)
        chosen = zip(self._places, [*integers, *constants, *digits(variant, self._sizes)], strict=True)
        return tuple(choice for _, choice in sorted(chosen))

    def set_examples(self, cases: Sequence[Answered]) -> None:
        examples = [
            (marshal.dumps((case.input.call.args, case.input.call.kwargs), _PORTABLE), _answer(case))
            for case in cases
        ]
        self._packed = marshal.dumps(self._job | {"examples": examples}, _PORTABLE)

    def sift(self, blocks: list[Block], jobs: int, limit: float, most_hits: int) -> list[Sifted | Kind]:
        """A report for each block, or else how its process ended. The blocks are dealt out to the cores."""
        programs = [
            Program(
                f"{self._imports}from {_PACKAGE}.sifting.sieve import Sieve\n"
                f"sift = Sieve({self._packed!r}, {blocks[core::jobs]!r}, {limit!r}, {most_hits}).sift\n"
            )
            for core in range(min(jobs, len(blocks)))
        ]
        timeout = BLOCK_SECONDS + 2 * limit + _SLACK
        turns = [Case(Arguments((turn,)), timeout=timeout) for turn in range(math.ceil(len(blocks) / jobs))]
        rows = self._run(programs, turns, "sift", False, FULL)
        return [_report(rows[at % jobs][at // jobs], block) for at, block in enumerate(blocks)]


def _with_holes_as_variables(sketch: Sketch) -> dict[str, Any]:
    """What the sieve needs to compile the sketch."""
    readers = {place: f"{HOLES}[0][{at}]" for at, place in enumerate(sketch.places(HoleKind.INTEGER))}
    readers |= {place: f"{HOLES}[{at}]" for at, place in enumerate(sketch.places(HoleKind.CONSTANT), 1)}
    texts = [readers.get(place, text) for place, text in enumerate(sketch.texts(sketch.first_fill))]
    source = sketch.joined(texts)
    # Where only a literal will do, as in `case ??:`, each fill is compiled.
    spelled_out = [] if Program(source).code else list(readers)
    return {
        "parts": sketch.parts,
        "texts": texts,
        "syntax": [(place, _texts(sketch, place)) for place in sketch.places(HoleKind.SYNTAX)],
        "spelled_out": [(at, "({!r})" if sketch.holes[at].binds_tightly else "{!r}") for at in spelled_out],
        "loads_holes": bool(spelled_out) or is_read_on_loading(source, HOLES),
    }


def _texts(sketch: Sketch, place: int) -> list[str]:
    hole = sketch.holes[place]
    return [hole.text(choice) for choice in range(len(hole.values))]


def _report(outcome: Outcome, block: Block) -> Sifted | Kind:
    match outcome.value:
        case [int(reached), list(hits), list(cuts)] if all(
            type(position) is int and block[0][0] <= position < block[-1][1] for position in hits + cuts
        ):
            return Sifted(reached, hits, cuts)
    return outcome.kind


def _answer(case: Answered) -> tuple[Any, str | None, bool]:
    """The value, the exception's name, and whether the value is the arguments after the call."""
    answer = case.answers[0]
    if answer.relation is Relation.RAISES:
        return ANYTHING, answer.value, False
    if case.in_place:
        unchanged = [*case.input.call.args, *case.input.call.kwargs.values()]
        return plain_expectation(getattr(answer.value, "changed_args", None) or unchanged), None, True
    return plain_expectation(answer.value), None, False


def plain_expectation(value: Any) -> Any:
    """As plain data, with ANYTHING for the parts that only the parent can judge."""
    kind = type(value)
    if kind in (bool, int, float, str, bytes, type(None)):
        return value
    if kind in (list, tuple):
        return list(map(plain_expectation, value))
    if kind in (set, frozenset, dict):
        if not all(type(key) in (bool, int, float, str) for key in value):
            return ANYTHING
        return {key: plain_expectation(item) for key, item in value.items()} if kind is dict else value
    if kind in (Alias, Array):
        return plain_expectation(value.content if kind is Alias else value.nested())
    if kind.__name__ in ("Fraction", "Decimal") and value == value and abs(value) < 10**300:
        return float(value)
    return ANYTHING
