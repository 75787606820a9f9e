"""Which imports a fork server does once, in place of every child.

Importing runs code, so the choice is from fixed lists and not the candidate's. A large server forks
slowly, so programs with heavy imports get servers of their own.
"""

import re
import sys

from behavsel_cli.model.programs import imported_modules

_LIGHT = frozenset(
    "__future__ abc array bisect cmath collections copy enum functools heapq itertools math numbers "  # noqa: SIM905
    "operator re string struct time types typing unicodedata".split()
)
_HEAVY = frozenset(
    "argparse asyncio base64 calendar csv dataclasses datetime decimal difflib doctest fractions "  # noqa: SIM905
    "hashlib inspect json logging pathlib pprint queue random statistics textwrap threading unittest "
    "PIL cv2 imageio matplotlib mpmath networkx numpy pandas pytest scipy seaborn skimage sklearn "
    "sortedcontainers statsmodels sympy tifffile".split()
)
_ALSO_NEEDED = {"numpy": ("numpy.random", "random")}  # Loaded up front, so that they can be seeded.
_NOT_LIBRARY = re.compile(r"(^|\.)(_|conftest|tests?\b|testing|f2py|distutils|setup|backends|bench)")


def wanted_modules(source: str) -> frozenset[str]:
    names = imported_modules(source)
    if "async " in source:
        names.add("asyncio")
    for package in {name.partition(".")[0] for name in names}:
        names.update(_ALSO_NEEDED.get(package, ()))
    return frozenset(names)


def preloadable(names: frozenset[str], shadowed: frozenset[str]) -> frozenset[str]:
    """`shadowed` holds the helpers' names: their code must run only in a child."""
    chosen = set()
    for name in names:
        package = name.partition(".")[0]
        if package in shadowed or not (package in _LIGHT or package in _HEAVY):
            continue
        if package in sys.stdlib_module_names:
            chosen.add(package)
        elif not _NOT_LIBRARY.search(name):
            chosen.add(name)
    return frozenset(chosen)


def is_heavy(modules: frozenset[str]) -> bool:
    return not modules <= _LIGHT


def may_load_slowly(names: frozenset[str], preloaded: frozenset[str]) -> bool:
    packages = {name.partition(".")[0] for name in names}
    return not packages <= sys.stdlib_module_names | preloaded
