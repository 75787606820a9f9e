"""Finds the modules beside the candidates that they import, and so may see, with those modules' data."""

import os
import re
from collections.abc import Collection, Iterable, Iterator
from pathlib import Path

from behavsel_cli.inputs.reading.folders import file_identities
from behavsel_cli.inputs.reading.text import read_bytes
from behavsel_cli.model.limits import LARGEST_SOURCE, MEGABYTE
from behavsel_cli.source.imports import imported_modules

# Other candidates, the reference and the tests: importing one would be copying the answer.
_HOLDS_ANSWERS = re.compile(r"(solution_.*|reference.*|test_.*|.*_test|tests|conftest|examples)\.py|tests")
_HOLDS_CASES = re.compile(
    r"(inputs|examples|guesses|expected|answers|reference|solution)([._].*)?|.*\.(out|ans)"
)
_FINDS_OWN_FOLDER = re.compile(rb"__file__|__path__|resources|pkgutil")
_MOST_DATA = 32 * MEGABYTE  # Each server gets a copy. More belongs in --data.


def find_helpers(
    folder: Path, sources: Iterable[str], exclude: Collection[Path]
) -> tuple[tuple[str, bytes], ...]:
    """The relative path and content of each module that the sources import, directly or not, and its data."""
    root = folder.resolve()
    pending = {module for source in set(sources) for module in imported_modules(source)}
    seen: set[str] = set()
    helpers: dict[str, bytes] = {}
    excluded = None  # Found late: there may be thousands of candidates, and most folders have no helper.
    while pending:
        module = pending.pop()
        seen.add(module)
        for name in _files_of(module):
            if name in helpers or not _may_share(root, name, ".py"):
                continue
            excluded = file_identities(exclude) if excluded is None else excluded
            if excluded.isdisjoint(file_identities([root / name])):
                helpers[name] = read_bytes(folder / name, LARGEST_SOURCE)
                pending |= _imports_of(name, helpers[name]) - seen
    room = _MOST_DATA
    data = {name for module, content in helpers.items() for name in _data_of(root, module, content)}
    for size, name in sorted(((root / name).stat().st_size, name) for name in data):
        if size <= room and file_identities([root / name]).isdisjoint(excluded or ()):
            helpers[name] = read_bytes(folder / name, room)
            room -= size
    return tuple(sorted(helpers.items()))


def _data_of(root: Path, module: str, content: bytes) -> Iterator[str]:
    """All of its package's data. A lone module lies among the user's other files, so it must name its own."""
    if not _FINDS_OWN_FOLDER.search(content):
        return
    package, inside, _ = module.partition("/")
    named = {os.fsdecode(word) for word in re.findall(rb"""(?<=["'/])[^"'/\n]+(?=["'/])""", content)}
    for top in [package] if inside else named.intersection(os.listdir(root)):
        for path in (root / top, *(root / top).glob("**/*")):
            name = path.relative_to(root).as_posix()
            if path.suffix not in (".py", ".pyc") and _may_share(root, name, path.suffix):
                yield name


def _files_of(module: str) -> Iterator[str]:
    """Every file that importing the module could run."""
    parts = module.split(".")
    for count in range(1, len(parts) + 1) if all(parts) else ():
        stem = "/".join(parts[:count])
        yield from (f"{stem}.py", f"{stem}/__init__.py")


def _may_share(root: Path, name: str, suffix: str) -> bool:
    if not os.path.isfile(f"{root}/{name}"):
        return False
    target = (root / name).resolve()
    if target.suffix != suffix or not target.is_relative_to(root):
        return False
    parts = (*name.split("/"), *target.relative_to(root).parts)
    if suffix != ".py" and any(part.startswith(".") or _HOLDS_CASES.fullmatch(part) for part in parts):
        return False
    return not any(map(_HOLDS_ANSWERS.fullmatch, parts))


def _imports_of(name: str, content: bytes) -> set[str]:
    """Absolute names, also for the relative imports of a package's modules."""
    modules = set()
    for module in imported_modules(content.decode("utf-8-sig", errors="replace")):
        rest = module.lstrip(".")
        package = name.split("/")[: len(rest) - len(module)]
        modules.add(".".join([*package, rest]))
    return modules
