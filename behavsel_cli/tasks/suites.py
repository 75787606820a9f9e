"""Reads tests and Python inputs, and works out which of their names are the candidates'."""

import os
import re
import sys
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from functools import cache, lru_cache
from importlib.util import decode_source, find_spec
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.folders import file_identities, natural_key
from behavsel_cli.inputs.reading.text import read_bytes, read_source
from behavsel_cli.model.limits import LARGEST_TEXT, MEGABYTE
from behavsel_cli.model.programs import Program
from behavsel_cli.model.suites import Suite
from behavsel_cli.source.definitions import WRAPPER_CLASS, definitions_of
from behavsel_cli.source.imports import imported_modules
from behavsel_cli.source.tests import CANDIDATE, Usage, usage_of

_ALWAYS_THE_PROGRAM = {"solution", CANDIDATE}
_TEST_FILE = re.compile(r"test.*\.py|.*_test\.py")
_ERROR_NAME = re.compile(r"\w*(Error|Exception)")
_USUAL_IMPORTS = {"np": "numpy", "pd": "pandas", "numpy": "numpy", "pandas": "pandas", "pytest": "pytest"}
_NEEDS_PLUGINS = re.compile(rb"mocker|mark\.(asyncio|anyio|trio|freeze_time)|\bbenchmark\b")
_CONFTEST = "conftest.py"
_MOST_FILES = 10_000


class SuiteFiles:
    """A file with the modules beside it that it imports, a folder with all that it holds, or source text."""

    def __init__(self, given: Path | str, role: str, hidden: Collection[Path] = (), place: str = "") -> None:
        """`hidden` are the candidates' files."""
        self.files: dict[str, bytes] = {}
        self._hidden = hidden
        if isinstance(given, str):
            self.place, self._root = f"{place}, {role}" if place else role, None
            self.files[f"{role}.py"] = given.removeprefix("\N{BYTE ORDER MARK}").encode(errors="replace")
            self.tests = list(self.files)
        else:
            self.place, self._root = str(given), Path(os.path.abspath(given)).parent
            self.tests = self._read_folder(given) if given.is_dir() else self._read_file(given)
            self._add_imported()
        conftests = [name for name in self.files if name.rpartition("/")[2] == _CONFTEST]
        self.has_conftest = bool(conftests)
        self.usages = [self._usage(name) for name in (*self.tests, *conftests)]
        self.members = sum((it.members for it in self.usages), Counter[tuple[str, str]]())

    def _read_file(self, path: Path) -> list[str]:
        name = re.sub(r"\W", "_", path.stem) + ".py"
        self.files[name] = _as_utf8(read_source(path))
        return [name]

    def _read_folder(self, folder: Path) -> list[str]:
        top, room = Path(os.path.abspath(folder)).name, LARGEST_TEXT
        for path in _files_under(folder):
            if not self._is_hidden(path):
                room -= path.stat().st_size
                if room < 0 or len(self.files) == _MOST_FILES:
                    raise UsageError(
                        f"{folder}: a folder of tests may hold {_MOST_FILES:,} files and "
                        f"{LARGEST_TEXT // MEGABYTE} MB. Name one file, or give large data with --data."
                    )
                self.files[f"{top}/{path.relative_to(folder).as_posix()}"] = read_bytes(path, LARGEST_TEXT)
        tests = [name for name in self.files if _TEST_FILE.fullmatch(name.rpartition("/")[2])]
        if not tests:
            raise UsageError(f"{folder}: no file here is named test_*.py or *_test.py. Name the file itself.")
        return sorted(tests, key=natural_key)

    def _is_hidden(self, path: Path) -> bool:
        return path.suffix == ".py" and not file_identities([path]).isdisjoint(
            _identities(tuple(self._hidden))
        )

    def _add_imported(self) -> None:
        assert self._root
        waiting = [_CONFTEST, *(it for name in self.files for it in self._imported_by(name))]
        while waiting:
            path = self._root / (name := waiting.pop())
            if name not in self.files and os.path.isfile(path) and not self._is_hidden(path):
                self.files[name] = read_bytes(path, LARGEST_TEXT)
                waiting += self._imported_by(name)

    def _imported_by(self, name: str) -> Iterator[str]:
        text = self.files[name].decode(errors="replace") if name.endswith(".py") else ""
        for module in imported_modules(text):
            rest = module.lstrip(".")
            parts = [*name.split("/")[: len(rest) - len(module)], *rest.split(".")]
            for count in range(1, len(parts) + 1) if all(parts) else ():
                yield from (f"{'/'.join(parts[:count])}{end}" for end in (".py", "/__init__.py"))

    def _usage(self, name: str) -> Usage:
        try:
            return _usage_of(decode_source(self.files[name]))
        except (SyntaxError, UnicodeError, RecursionError) as error:
            file = self.place if len(self.tests) == 1 and name in self.tests else name
            line = getattr(error, "lineno", None) or 1
            raise UsageError(f"{file}:{line}: this is not Python: {getattr(error, 'msg', error)}") from None

    def entry(self, programs: Sequence[Program]) -> str | None:
        """The name that is used most, of those that the programs define if there are any."""
        for checked in (it.checked for it in self.usages if it.checked is not None):
            return checked or None
        used: Counter[str] = Counter()
        for (module, name), count in self.members.items():
            used[name] += 0 if _is_library(module) or name == "*" else count
        if used.pop(WRAPPER_CLASS, 0):
            used = sum((it.called_methods for it in self.usages), used)
        classes = []
        for name, _ in (+used).most_common():
            defining = (
                definitions_of(it) for it in programs if re.search(rf"(def|class) +{name}\b", it.source)
            )
            if found := next((it for it in defining if it.may_have(name)), None):
                if name in found.functions:
                    return name
                classes.append(name)
        lacking = (name for module, name in self.members if used[name] and not self._files_of(module))
        return next((it for it in (*classes, *lacking) if not _is_usual_module(it)), None)

    def suite(self, entry: str, own_packages: Collection[str] = ()) -> Suite:
        """`own_packages` are those that the programs bring with them."""
        aliases = self._aliases(entry) if not own_packages else _ALWAYS_THE_PROGRAM
        left_out = {name for alias in aliases for name in self._files_of(alias)}
        files = {
            name: content
            for name, content in self.files.items()
            if name in self.tests
            or (name not in left_out and name.partition("/")[0].removesuffix(".py") not in own_packages)
        }
        free = {name for module, name in self.members if not module}
        taken = free | {name for module, name in self.members if module in aliases}
        modules = {name: _USUAL_IMPORTS.get(name, name) for name in free if _is_usual_module(name)}
        texts = [content for name, content in files.items() if name.endswith(".py")]
        imported = imported_modules(b"\n".join(texts).decode(errors="replace")) | set(modules.values())
        needs_pytest = self.has_conftest or any(it.needs_pytest for it in self.usages)
        libraries = frozenset(filter(_is_library, imported - aliases)) | (
            {"pytest"} if needs_pytest else set()
        )
        caught = {name for it in self.usages for name in it.errors}
        return Suite(
            self.place,
            tuple(files.items()),
            tuple(self.tests),
            aliases=tuple(sorted(aliases)),
            free_names=tuple(sorted(free | {entry.partition(".")[0], CANDIDATE} - {""})),
            modules=modules,
            errors=tuple(sorted(it for it in taken - {entry} if it in caught or _ERROR_NAME.fullmatch(it))),
            libraries=libraries,
            needs_pytest=needs_pytest,
            needs_plugins=needs_pytest and any(map(_NEEDS_PLUGINS.search, texts)),
            needs_folder=needs_pytest or len(files) > 1 or "hypothesis" in libraries,
        )

    def _files_of(self, module: str) -> list[str]:
        stem = module.replace(".", "/")
        return [name for name in self.files if f"/{name}".endswith((f"/{stem}.py", f"/{stem}/__init__.py"))]

    def _aliases(self, entry: str) -> set[str]:
        """A module that the entry is taken from, unless it is a second source to compare the program with."""
        names = {entry.partition(".")[0], WRAPPER_CLASS, "*"}
        sources = {module for module, name in self.members if name in names and not _is_library(module)}
        present = {module for module in sources if module and self._files_of(module)} - _ALWAYS_THE_PROGRAM
        if sources == present and all(it.checked is None for it in self.usages):
            binds = re.compile(rf"\b({'|'.join(map(re.escape, sorted(names - {'*'})))})\b".encode())
            present = {
                it for it in present if not any(binds.search(self.files[n]) for n in self._files_of(it))
            }
        return (sources - present - {""}) | _ALWAYS_THE_PROGRAM


_usage_of = lru_cache(maxsize=16)(usage_of)
_identities = lru_cache(maxsize=1)(file_identities)


def _as_utf8(source: str) -> bytes:
    """With any declaration of another encoding made void, on the same line."""
    *head, rest = source.split("\n", 2)
    return "\n".join([*(re.sub(r"^(\s*#.*?)coding[:=]", r"\1", it) for it in head), rest]).encode()


def _files_under(folder: Path) -> Iterator[Path]:
    for parent, folders, names in os.walk(folder):
        folders[:] = sorted(it for it in folders if not it.startswith(".") and it != "__pycache__")
        paths = (Path(parent, name) for name in sorted(names) if not name.startswith("."))
        yield from filter(os.path.isfile, paths)


def _is_usual_module(name: str) -> bool:
    return name in _USUAL_IMPORTS or name in sys.stdlib_module_names


@cache
def _is_library(module: str) -> bool:
    package = module.partition(".")[0]
    if not package.isidentifier() or package in _ALWAYS_THE_PROGRAM:
        return False
    if package in sys.stdlib_module_names or package in _USUAL_IMPORTS.values():
        return True
    try:
        spec = find_spec(package)
    except ValueError:
        return False
    return bool(spec and "-packages" in (spec.origin or ""))
