"""Makes the random numbers that a program draws the same in every run."""

from __future__ import annotations

import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_last_given = [0]  # To a generator that was made without a seed.


def fix_seeds(seed: int) -> None:
    random, numpy_random = sys.modules.get("random"), sys.modules.get("numpy.random")
    if random:
        random.seed(seed)
        _last_given[0] = (2 * seed + 1) << 64  # Far from the seeds that programs choose.
        if numpy_random:
            numpy_random.seed(seed % 2**32)
            # Where `default_rng()` gets its seed when it is given none.
            numpy_random.bit_generator.randbits = random.Random(seed).getrandbits
        if torch := sys.modules.get("torch"):
            torch.default_generator.manual_seed(seed % 2**64)


def seed_the_unseeded() -> None:
    """Otherwise `random.Random()` and `random.seed()` would ask the operating system."""
    random = sys.modules.get("random")
    if not random or not hasattr(random, "_inst") or random.Random.seed.__module__ == __name__:
        return
    original = random.Random.seed

    def seed(self: Any, a: Any = None, version: int = 2) -> None:
        if a is None:
            a = _last_given[0] = _last_given[0] + 1
        original(self, a, version)

    random.Random.seed = seed
    vars(random)["seed"] = random._inst.seed
