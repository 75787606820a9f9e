"""Runs many harmless programs in one child, each as if it had the process to itself."""

from __future__ import annotations

import gc
import sys

from ..protocol import LOADING

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType

    from .caller import Caller, Write

END_OF_TURN = b"\x01\n"  # No line of JSON holds this character.
PRINTED = b"="  # Starts a line that holds a whole program's output, in Base64.


def take_turns(
    caller: Caller, turns: list[tuple[CodeType, int, int]], write: Write, steps: memoryview
) -> None:
    """A turn is a program, and the start and end of its calls."""
    names, depth = dict(vars(caller.module)), sys.getrecursionlimit() + caller.extra_frames
    for position, (code, start, stop) in enumerate(turns):
        steps[0], steps[1] = LOADING, position
        sys.setrecursionlimit(depth)
        caller.run_in_turn(code, start, stop, write, steps)
        vars(caller.module).clear()
        vars(caller.module).update(names)
        gc.collect(0)  # Its garbage must not count against the next one's memory.
        write(END_OF_TURN)
