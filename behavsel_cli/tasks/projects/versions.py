"""Turns versions of a project into candidates."""

import marshal
import posixpath
import re
import sys
from collections.abc import Sequence
from dataclasses import replace
from fnmatch import fnmatchcase
from functools import lru_cache
from importlib.util import MAGIC_NUMBER, decode_source, source_hash
from pathlib import Path

from behavsel_cli.child.calling.project import MANIFEST
from behavsel_cli.errors import UsageError
from behavsel_cli.harnesses.base import Harness
from behavsel_cli.inputs.reading.folders import list_folder, listed
from behavsel_cli.model.programs import Candidate, Completion, Program
from behavsel_cli.tasks.candidates import DEFAULT_GLOB, candidates_from_sources, load_candidate, load_listed
from behavsel_cli.tasks.options import Sources
from behavsel_cli.tasks.projects.git import GitError
from behavsel_cli.tasks.projects.trees import Project, Tree
from behavsel_cli.tasks.task import Task

_PATCH_SUFFIXES = (".patch", ".diff")
_NUMBERED = re.compile(
    r"\D*(\d+)(\.\w+)?"
)  # If all the names are, and differently, the numbers are the indices.
_UNCHECKED_HASH = (1).to_bytes(
    4, "little"
)  # The flags of a .pyc file that is used whatever its source's date.


def module_at(tree: Tree, path: str) -> tuple[str, str]:
    """The folder that a file is imported from, and its dotted name."""
    parts = path.removesuffix(".py").split("/")
    packages = (
        depth for depth in range(len(parts) - 1) if "/".join([*parts[: depth + 1], "__init__.py"]) in tree
    )
    start = next(packages, 0)
    if "src" in parts[: start + 1] and len(parts) > parts.index("src") + 1:
        start = parts.index("src") + 1  # Also for a namespace package, which has no __init__.py.
    return "/".join(parts[:start]), ".".join(parts[start:]).removesuffix(".__init__")


def program_at(tree: Tree, path: str) -> Program:
    if path not in tree:
        return Program("", unreadable=f"this version has no {path}")
    root, module = module_at(tree, path)
    return _program(tree, path, posixpath.join(root, ""), module)


def _program(tree: Tree, path: str, root: str, module: str) -> Program:
    """Its source is the module's, so that errors, constants and branches are found as for any program."""
    try:
        source = decode_source(tree[path])
    except (SyntaxError, UnicodeError, LookupError) as error:
        return Program("", unreadable=f"{path} can't be read: {error}")
    package = root + module.partition(".")[0] + "/"
    compiled = {
        _cache_path(name): bytecode
        for name, content in tree.items()
        if name.startswith(package) and name.endswith(".py") and (bytecode := _compiled(content))
    }
    manifest = {MANIFEST: "\n".join([module, root, path]).encode()}
    return Program(source, files=tuple(sorted((tree | compiled | manifest).items())))


class Module:
    """The module that holds the entry, in any version of the project."""

    def __init__(self, project: Project, name: str) -> None:
        self.project, self.name = project, name
        stem = name.replace(".", "/")
        endings = (f"{stem}.py", f"{stem}/__init__.py")
        found = [(it, end) for it in project.working_tree for end in endings if f"/{it}".endswith(f"/{end}")]
        if not found:
            tree = project.working_tree
            known = sorted({module_at(tree, path)[1] for path in tree if path.endswith(".py")})
            raise UsageError(
                f"{project.root} has no module {name}. It has {listed(known) or 'no Python files'}."
            )
        self.path, ending = min(found, key=lambda pair: (pair[0].count("/"), pair))
        self._root = self.path.removesuffix(ending)

    def program(self, tree: Tree) -> Program:
        stem = self._root + self.name.replace(".", "/")
        path = next((it for it in (f"{stem}/__init__.py", f"{stem}.py") if it in tree), None)
        if path is None:
            return Program("", unreadable=f"this version has no {self.path}")
        return _program(tree, path, self._root, self.name)

    def standing_in(self, candidate: Candidate) -> Candidate:
        """The project, with the candidate's text in place of this module."""
        if candidate.program.unreadable:
            return candidate
        content = candidate.program.source.encode(errors="backslashreplace")
        files = self.program(self.project.working_tree | {self.path: content}).files
        return replace(candidate, program=replace(candidate.program, files=files))

    def version(self, index: int, path: Path) -> Candidate:
        """A copy of the project, a patch, or a file that stands in for the module."""
        if path.is_dir():
            same = path.resolve() == self.project.root
            program = self.program(self.project.working_tree if same else self.project.copy(path))
        elif path.suffix not in _PATCH_SUFFIXES:
            return replace(self.standing_in(load_candidate(path)), index=index)
        else:
            try:
                program = self.program(self.project.patched(path))
            except GitError as error:
                program = Program("", unreadable=f"the patch does not apply: {error}")
        return Candidate(index, str(path), program)

    def revision(self, index: int, name: str) -> Candidate:
        return Candidate(index, name, self.program(self.project.revision(name)))

    def is_copy(self, folder: Path) -> bool:
        return (folder / self.path).is_file() or (folder / ".git").exists()


def project_task(target: Path | Sequence[str | Completion], sources: Sources, harness: Harness) -> Task:
    name, colon, entry = (sources.entry or "").partition(":")
    if not colon or not all(map(str.isidentifier, name.split("."))):
        raise UsageError("For versions of a project, name the module too: --entry pkg.module:name")
    glob = sources.glob or DEFAULT_GLOB
    hidden = [path for role, path in sources.files().items() if role != "reference"]
    if isinstance(target, Path) and target.is_dir():
        hidden += [
            target,
            *target.glob(glob),
            *(it for end in _PATCH_SUFFIXES for it in target.glob(f"*{end}")),
        ]
    module = Module(Project(Path(sources.project or "."), hidden), name)
    reference = None
    if isinstance(given := sources.reference, Path):
        is_revision = not given.exists() and given.suffix not in (".py", *_PATCH_SUFFIXES)
        reference = module.revision(0, str(given)) if is_revision else module.version(0, given)
    elif given is not None:
        reference = module.standing_in(candidates_from_sources([given], "reference")[0])
    candidates = _versions(
        module, target, glob, [sources.ref] if isinstance(sources.ref, str) else sources.ref or ()
    )
    folder = (target if target.is_dir() else target.parent) if isinstance(target, Path) else None
    return Task(candidates, [], replace(harness, entry=entry or None), reference, folder=folder)


def _versions(
    module: Module, target: Path | Sequence[str | Completion], glob: str, revisions: Sequence[str]
) -> list[Candidate]:
    if not isinstance(target, Path):
        candidates = list(map(module.standing_in, candidates_from_sources(target, "candidate")))
    elif not target.is_dir() or (
        (target / module.path).is_file() and target.resolve() != module.project.root
    ):
        candidates = [module.version(0, target)]
    else:
        candidates = _versions_in(module, target, glob)
    first = max((candidate.index for candidate in candidates), default=-1) + 1
    candidates += [module.revision(index, name) for index, name in enumerate(revisions, first)]
    if not candidates and isinstance(target, Path) and target.resolve() == module.project.root:
        return [module.version(0, target)]
    if not candidates:
        raise UsageError(
            f"{target}: there are no versions of the project here. Put patches, copies or "
            f"{glob} files there, or give --ref REV."
        )
    return candidates


def _versions_in(module: Module, folder: Path, glob: str) -> list[Candidate]:
    entries = {
        entry.name: entry
        for entry in list_folder(folder)
        if (
            module.is_copy(Path(entry)) and Path(entry).resolve() != module.project.root
            if entry.is_dir()
            else entry.name.endswith(_PATCH_SUFFIXES) or fnmatchcase(entry.name, glob)
        )
    }
    numbered = {int(found[1]): name for name in entries if (found := _NUMBERED.fullmatch(name))}
    indexed = sorted(numbered.items()) if len(numbered) == len(entries) else list(enumerate(entries))
    return [
        module.version(index, folder / name)
        if entries[name].is_dir() or name.endswith(_PATCH_SUFFIXES)
        else module.standing_in(load_listed(folder, [(index, entries[name])], glob)[0])
        for index, name in indexed
    ]


def _cache_path(path: str) -> str:
    folder, name = posixpath.split(path)
    return posixpath.join(
        folder, "__pycache__", f"{name.removesuffix('.py')}.{sys.implementation.cache_tag}.pyc"
    )


@lru_cache(maxsize=4096)
def _compiled(content: bytes) -> bytes | None:
    """Or every child would compile the whole package again."""
    try:
        code = Program(decode_source(content)).code
    except (SyntaxError, UnicodeError, LookupError):
        return None
    return MAGIC_NUMBER + _UNCHECKED_HASH + source_hash(content) + marshal.dumps(code) if code else None
