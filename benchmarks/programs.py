"""Made-up programs and inputs, for timing."""

from random import Random

BODIES = [
    "return sorted(a)[len(a) // 2] if a else {0}",
    "return sum(x for x in a if x % {0} != 1)",
    "return [x * 2 for x in a if x != {0}]",
    "return max(a, default={0}) / (len(a) or 1)",
]


def functions(count, bodies=BODIES, head=""):
    """Distinct programs, of which many agree."""
    return [f"{head}def f(a):\n    {bodies[n % len(bodies)].format(n + 2)}\n" for n in range(count)]


def lists(count):
    rng = Random(0)
    return [[[rng.randrange(-20, 60) for _ in range(rng.randrange(12))]] for _ in range(count)]


def write_programs(folder, sources):
    for index, source in enumerate(sources):
        (folder / f"solution_{index}.py").write_text(source)
    return folder
