"""The files of each version of a project, read without touching the user's tree or index."""

import io
import os
import posixpath
import re
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory

from behavsel_cli.errors import UsageError
from behavsel_cli.inputs.reading.text import read_bytes
from behavsel_cli.model.limits import LARGEST_TEXT, MEGABYTE
from behavsel_cli.tasks.projects.git import GitError, git, listed_by, place_in_repository

Tree = dict[str, bytes]  # Content, by relative path.

_LARGEST_TREE = 512 * MEGABYTE  # Each version is copied for each core.
_NEVER_SEEN = re.compile(
    r"(.*/)?(\.git|\.env|\.env\.[^/]*|\.envrc|[^/]*\.env|__pycache__|site-packages)(/.*)?"
)
_PLAIN_NAME = re.compile(r"[\w.-]+", re.ASCII)
_SOURCE = re.compile(r".*\.pyi?")
# Ignored by git, since a build makes them, and yet needed to import the package.
_BUILT = re.compile(r".*\.so(\.[\d.]+)?|.*\.dylib|_{0,2}version_{0,2}\.py")
_LINK, _SUBMODULE = "120000", "160000"


class Project:
    def __init__(self, root: Path, hidden: Collection[Path] = ()) -> None:
        """No version holds the `hidden` files and folders: they have tests, or the other candidates."""
        if not root.is_dir():
            raise UsageError(f"{root}: a project is a folder, and there is none by that name.")
        self.root = root.resolve()
        self._place = place_in_repository(self.root)
        inside = (path.resolve() for path in hidden if self.root in path.resolve().parents)
        self._hidden = tuple(f"{path.relative_to(self.root).as_posix()}/" for path in inside)
        self._contents: dict[bytes, bytes] = {}  # So that versions share the files that they leave alone.

    @cached_property
    def _tracked(self) -> list[str]:
        """Outside git, that is whatever is neither ignored nor hidden."""
        if self._place is None:
            return [name for name in _not_ignored(self.root) if "/." not in f"/{name}"]
        return listed_by(self.root, "ls-files", "-z", "--recurse-submodules")

    @cached_property
    def working_tree(self) -> Tree:
        in_git = self._place is not None
        new = listed_by(self.root, "ls-files", "-z", "--others", "--exclude-standard") if in_git else []
        tree = self._read(self.root, [*self._tracked, *filter(_SOURCE.fullmatch, new)])
        return self._built_in(self.root, tree) | tree

    def copy(self, folder: Path) -> Tree:
        """A copy or worktree. Its own repository is not asked: a stranger may have written that."""
        new = (
            name
            for name in _not_ignored(folder)
            if _SOURCE.fullmatch(name) or not os.path.lexists(self.root / name)
        )
        tree = self._read(folder.resolve(), [*self._tracked, *new])
        return self._built_in(self.root, tree) | self._built_in(folder.resolve(), tree) | tree

    def revision(self, name: str) -> Tree:
        if self._place is None:
            raise UsageError(f"{self.root} is not in a git repository, so it has no revision {name}.")
        try:
            commit = git(self.root, "rev-parse", "--verify", "--end-of-options", f"{name}^{{commit}}").strip()
        except GitError:
            advice = "In CI, fetch it first: a shallow clone has only the last commit."
            raise UsageError(f"git knows no revision {name} in {self.root}. {advice}") from None
        rows = [line.partition("\t") for line in listed_by(self.root, "ls-tree", "-rlz", commit.decode())]
        entries = {path: facts.split() for facts, _, path in rows if self._is_seen(path)}
        blobs = {path: facts for path, facts in entries.items() if facts[0] != _SUBMODULE}
        self._check_size(sum(int(facts[3]) for facts in blobs.values()))
        wanted = "".join(f"{facts[2]}\n" for facts in blobs.values()).encode()
        stream = io.BytesIO(git(self.root, "cat-file", "--batch", given=wanted))
        tree = {path: self._shared(stream.read(int(stream.readline().split()[2]) + 1)[:-1]) for path in blobs}
        for link in [path for path, facts in blobs.items() if facts[0] == _LINK]:
            target = posixpath.normpath(posixpath.join(posixpath.dirname(link), os.fsdecode(tree.pop(link))))
            tree |= {link: tree[target]} if target in tree else {}
        submodules = tuple(f"{path}/" for path in entries.keys() - blobs.keys())
        checked_out = {
            path: content for path, content in self.working_tree.items() if path.startswith(submodules)
        }
        return self._built_in(self.root, tree) | checked_out | tree

    def patched(self, patch: Path) -> Tree:
        """Raises GitError, with git's reason, if it does not apply."""
        changes = read_bytes(patch, LARGEST_TEXT)
        left_alone = [
            f"--exclude={name}{rest}" for it in self._hidden for name, rest in ((it, "*"), (it[:-1], ""))
        ]
        with _empty_repository() as repository:
            folder = Path(repository.parent, "tree")
            folder.mkdir()
            untouched = {name: it for name, it in self.working_tree.items() if not _may_touch(changes, name)}
            for name in self.working_tree.keys() - untouched.keys():
                (folder / name).parent.mkdir(parents=True, exist_ok=True)
                (folder / name).write_bytes(self.working_tree[name])
            refusals = []
            # Paths may start at the project, at its repository's top, or have no a/ and b/.
            for parts in dict.fromkeys((1, 1 + (self._place or "").count("/"), 0)):
                try:
                    git(
                        folder,
                        "--git-dir",
                        repository,
                        "--work-tree",
                        folder,
                        "apply",
                        f"-p{parts}",
                        *left_alone,
                        given=changes,
                    )
                except GitError as refusal:
                    refusals.append(refusal)
                else:
                    names = [it.relative_to(folder).as_posix() for it in folder.rglob("*")]
                    tree = untouched | self._read(folder, names)
                    self._check_size(sum(map(len, tree.values())))
                    return tree
        raise refusals[0]

    def _is_seen(self, name: str) -> bool:
        return not _NEVER_SEEN.fullmatch(name) and not f"{name}/".startswith(self._hidden)

    def _read(self, folder: Path, names: Iterable[str]) -> Tree:
        """A link is followed only to another of these files: a planted one must bring in nothing private."""
        paths = {name: folder / name for name in names if self._is_seen(name)}
        allowed = set(paths.values())
        files = {
            name: path for name, path in paths.items() if os.path.isfile(path) and path.resolve() in allowed
        }
        self._check_size(sum(path.stat().st_size for path in files.values()))
        return {name: self._shared(read_bytes(path, _LARGEST_TREE)) for name, path in files.items()}

    def _built_in(self, folder: Path, tree: Tree) -> Tree:
        """What a build has left beside the tree's modules."""
        packages = {posixpath.dirname(name) for name in tree if name.endswith(".py")}
        names = (
            posixpath.join(package, name)
            for package in packages
            if (folder / package).is_dir()
            for name in filter(_BUILT.fullmatch, os.listdir(folder / package))
        )
        return self._read(
            folder, [name for name in names if not (name.endswith(".py") and name in self._tracked)]
        )

    def _shared(self, content: bytes) -> bytes:
        return self._contents.setdefault(content, content)

    def _check_size(self, size: int) -> None:
        if size > _LARGEST_TREE:
            raise UsageError(
                f"{self.root}: the files are over the limit of {_LARGEST_TREE // MEGABYTE} MB. "
                "Name the subfolder that holds the package."
            )


def _may_touch(patch: bytes, name: str) -> bool:
    """Git escapes unusual names, and a new link may lead to any file."""
    last = posixpath.basename(name)
    return not _PLAIN_NAME.fullmatch(last) or last.encode() in patch or _LINK.encode() in patch


@contextmanager
def _empty_repository() -> Iterator[Path]:
    with TemporaryDirectory(prefix="behavsel-") as folder:
        repository = Path(folder, "repository").resolve()
        git(Path(folder), "init", "--quiet", "--bare", "--template=", repository)
        yield repository


def _not_ignored(folder: Path) -> list[str]:
    with _empty_repository() as repository:
        places = ("--git-dir", repository, "--work-tree", folder.resolve())
        return listed_by(folder, *places, "ls-files", "-z", "--others", "--exclude-standard")
