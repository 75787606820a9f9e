"""Which imports a fork server does once, in place of every child.

Importing runs code, so the choice is from fixed lists and not the candidate's. A large server forks
slowly, so programs with heavy imports get servers of their own.
"""

import re
import sys

from behavsel_cli.sandbox.setup import Setup
from behavsel_cli.source.imports import imported_modules

_LIGHT = frozenset(
    "__future__ abc array bisect cmath collections copy enum functools heapq itertools math numbers "  # noqa: SIM905
    "operator re string struct time types typing unicodedata".split()
)
_HEAVY = frozenset(
    "argparse asyncio base64 calendar csv dataclasses datetime decimal difflib doctest fractions "  # noqa: SIM905
    "_multiprocessing hashlib inspect json linecache logging pathlib pprint queue random sqlite3 statistics "
    "textwrap threading unittest uuid zoneinfo PIL cv2 hypothesis imageio matplotlib mpmath networkx numba "
    "numpy pandas pytest scipy seaborn skimage sklearn sortedcontainers statsmodels sympy tifffile "
    "torch".split()
)
# Loaded up front, so that they can be seeded or watched.
_ALSO_NEEDED = {
    "numpy": ("numpy.random", "random"),
    "torch": ("numpy.random", "random", "linecache"),
    "concurrent": ("threading",),
    "multiprocessing": ("_multiprocessing", "threading"),
    **dict.fromkeys(("doctest", "inspect", "numba", "traceback"), ("linecache",)),
}
# An unknown package may draw random numbers, read its caller's source or make a pool of threads.
_FOR_ANY_PACKAGE = frozenset(("random", "linecache", "_multiprocessing"))
# Modules that their package does not load, and that are there only if something else has imported them.
_SUBMODULES = {
    **dict.fromkeys(
        ("concurrent", "email", "http", "PIL", "sklearn", "statsmodels", "urllib", "xml"), r"\w+"
    ),
    "collections": "abc",
    "html": "parser",
    "importlib": "abc|machinery|metadata|resources|util",
    "logging": "config|handlers",
    "matplotlib": r"(?!use|rc|cm|colors|_)\w+",
    "unittest": "mock",
}
_NOT_LIBRARY = re.compile(r"(^|\.)(_|conftest|tests?\b|testing|f2py|distutils|setup|backends|bench)")


class Exactly(frozenset[str]):
    """Modules for a server that is to load no others."""


def wanted_modules(source: str) -> frozenset[str]:
    names = imported_modules(source)
    if "async " in source:
        names.add("asyncio")
    if "__file__" in source or "/proc/" in source:
        names.add("linecache")
    for package in {name.partition(".")[0] for name in names}:
        names.update(_ALSO_NEEDED.get(package, ()))
    return frozenset(names)


def reads_own_text(modules: frozenset[str]) -> bool:
    """Python finds source through `linecache`, so that is wanted for each program that may look at itself."""
    return "linecache" in modules


def reads_own_process(modules: frozenset[str]) -> bool:
    return reads_own_text(modules) or not modules <= sys.stdlib_module_names


def forgets_an_import(source: str, names: frozenset[str]) -> bool:
    """As `import urllib` with `urllib.parse` does. Another program's imports must not rescue it."""
    return any(
        not any(f"{name}.".startswith(f"{used}.") for name in names)
        for package in _SUBMODULES.keys() & {name.partition(".")[0] for name in names}
        for used in re.findall(rf"{package}\.(?:{_SUBMODULES[package]})\b", source)
    )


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


def weight(modules: frozenset[str]) -> int:
    """Which server takes a program: a small one, one for the standard library, or one for packages."""
    if modules <= _LIGHT:
        return 0
    return 1 if modules <= sys.stdlib_module_names else 2


def may_load_slowly(names: frozenset[str], preloaded: frozenset[str]) -> bool:
    packages = {name.partition(".")[0] for name in names}
    return not packages <= sys.stdlib_module_names | preloaded


class Preloads:
    def __init__(self, setup: Setup) -> None:
        helper_sources = [
            content.decode(errors="replace") for name, content in setup.helpers if name.endswith(".py")
        ]
        libraries = [f"import {name}" for name in setup.libraries]
        self._shared = wanted_modules(
            "\n".join([setup.prelude, setup.own_source, *helper_sources, *libraries])
        )
        self._helpers = frozenset(name.partition("/")[0].removesuffix(".py") for name, _ in setup.helpers)
        self._known: dict[frozenset[str], tuple[frozenset[str], bool]] = {}

    def of(self, source: str) -> tuple[frozenset[str], bool]:
        """What the server should import for this source, and whether the child may still import slowly."""
        names = wanted_modules(source)
        if names not in self._known:
            modules = preloadable(names | self._shared, self._helpers)
            slow = may_load_slowly(names | self._shared, modules | self._helpers)
            if slow:
                modules |= _FOR_ANY_PACKAGE
            elif not modules <= sys.stdlib_module_names:
                modules |= {"_multiprocessing"}
            self._known[names] = modules, slow
        modules, slow = self._known[names]
        if names and forgets_an_import(source, names | self._shared):
            modules = Exactly(modules)
        return modules, slow
