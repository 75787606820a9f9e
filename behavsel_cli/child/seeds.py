"""Makes the random numbers that a program draws the same in every run."""

import sys


def fix_seeds(seed: int) -> None:
    random, numpy_random = sys.modules.get("random"), sys.modules.get("numpy.random")
    if random:
        random.seed(seed)
        if numpy_random:
            numpy_random.seed(seed % 2**32)
            # Where `default_rng()` gets its seed when it is given none.
            numpy_random.bit_generator.randbits = random.Random(seed).getrandbits
