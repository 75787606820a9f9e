"""What differs between two versions of a project, and which functions may feel it."""

import posixpath
import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from functools import cache
from importlib.util import decode_source

from behavsel_cli.errors import UsageError
from behavsel_cli.source.changes import LOOSE_CODE, Binding, bindings_in
from behavsel_cli.source.syntax import decorator_names
from behavsel_cli.tasks.projects.trees import Tree
from behavsel_cli.tasks.projects.versions import module_at

_TEST_FILE = re.compile(r"(.*/)?(tests?/.*|test_[^/]*\.py|[^/]*_test\.py|tests?\.py|conftest\.py)")
_TOOL_FILE = re.compile(r"(setup|noxfile)\.py|docs?/.*|(.*/)?py\.typed|.*\.pyi")
CONSTRUCTORS = ("__init__", "__new__", "__post_init__")
_GETTERS = {"property": ".fget", "cached_property": ".func"}
_ABOUT_THE_MODULE = ("__all__", "__version__", "__author__")


@dataclass(eq=False)
class Part:
    """A name of a module, or a whole file that is not Python. A version that lacks it has None."""

    path: str
    module: str
    name: str
    old: Binding | None = None
    new: Binding | None = None
    is_changed: bool = True
    is_private: bool = False
    is_function: bool = False  # In the old version. Also if a package only passes it on.
    users: list["Part"] = field(default_factory=list)
    origins: list[Binding] = field(default_factory=list)  # The old functions and classes that it uses.

    @property
    def entry(self) -> str:
        return f"{self.module}:{self.name}" if self.name else self.path

    @property
    def called_as(self) -> str:
        decorators = {name for it in self.versions[0].functions for name in decorator_names(it)}
        return self.name + next((way for name, way in _GETTERS.items() if name in decorators), "")

    @property
    def versions(self) -> list[Binding]:
        return [it for it in (self.old, self.new) if it]

    @property
    def is_exported(self) -> bool:
        """Whether it is an import by which a package offers one of the project's names."""
        is_import = bool(self.old and self.old.is_import) and self.path.endswith("/__init__.py")
        return is_import and not self.is_private and bool(self.origins)

    @property
    def may_matter_alone(self) -> bool:
        """Whether a change to it can be felt though no function of the project uses it."""
        if not self.name or (self.own_name == LOOSE_CODE and self.old):
            return True
        return bool(self.old and self.new) and (self.is_exported or not self.versions[0].is_import)

    @property
    def owner(self) -> str:
        return self.name.rpartition(".")[0]

    @property
    def own_name(self) -> str:
        return self.name.rpartition(".")[2] or posixpath.basename(self.path)


def reached(starts: Iterable[Part], passes_on: Callable[[Part], bool] = lambda _: True) -> list[Part]:
    """These, their users, and so on."""
    found = list(dict.fromkeys(starts))
    seen = set(found)
    for part in found:
        new = [user for user in part.users if user not in seen] if passes_on(part) else []
        found += new
        seen.update(new)
    return found


class Reach:
    """Uses are told by name alone, so it errs towards too many."""

    def __init__(self, old: Tree, new: Tree, even_if_alike: bool = False) -> None:
        self.parts: dict[tuple[str, str], Part] = {}
        self.beside_the_code: list[str] = []  # Changed files that are no part of a package, and never named.
        paths = sorted(path for path in old.keys() | new.keys() if not _TEST_FILE.fullmatch(path))
        changed = [path for path in paths if old.get(path) != new.get(path)]
        paths = paths if changed or even_if_alike else []
        modules = [it for it in paths if it.endswith(".py") and not _TOOL_FILE.fullmatch(it)]
        for path in modules:
            self._add_module(path, old, new)
        files = {(path, ""): Part(path, "", "") for path in set(changed) - set(modules)}
        self.parts |= sorted(files.items())
        self._link()
        packages = tuple(it.removesuffix("__init__.py") for it in modules if it.endswith("/__init__.py"))
        for key, file in sorted(files.items()):
            if _TOOL_FILE.fullmatch(file.path) or not (file.users or file.path.startswith(packages)):
                self.beside_the_code.append(self.parts.pop(key).path)
        self.changed = [part for part in self.parts.values() if part.is_changed]

    def _add_module(self, path: str, old: Tree, new: Tree) -> None:
        module = module_at(new if path in new else old, path)[1]
        read = cache(lambda content: bindings_in(decode_source(content)))
        try:
            before, after = read(old.get(path, b"")), read(new.get(path, b""))
        except (SyntaxError, UnicodeError, LookupError, RecursionError) as error:
            if old.get(path) == new.get(path):
                return
            line, reason = getattr(error, "lineno", None) or 1, getattr(error, "msg", error)
            raise UsageError(f"{path}:{line}: one of its versions is not Python: {reason}") from None
        for name in before | after:
            one, other = before.get(name), after.get(name)
            is_changed = one is not other and (not one or not other or one.shape != other.shape)
            if name not in _ABOUT_THE_MODULE:
                self.parts[path, name] = Part(path, module, name, one, other, is_changed)

    def _link(self) -> None:
        by_name: defaultdict[str, list[Part]] = defaultdict(list)
        for part in self.parts.values():
            by_name[part.own_name].append(part)
            is_implied = part.own_name in CONSTRUCTORS or part.owner.startswith("_")
            if part.owner and (is_implied or (part.is_changed and not part.versions[0].functions)):
                by_name[part.owner].append(part)  # To name a class may be to make one.
        for user in self.parts.values():
            for used in dict.fromkeys(self._used_by(user, by_name)):
                if used is not user:
                    used.users.append(user)
                    if used.old and not used.owner and (used.old.functions or used.old.is_class):
                        user.origins.append(used.old)
        for part in self.parts.values():
            top = part.name.partition(".")[0]
            is_offered = any(it.path.endswith("__init__.py") for it in by_name[top])
            names = part.name.split(".") + ([] if is_offered and part.new else part.module.split("."))
            part.is_private = any(name.startswith("_") and not name.endswith("__") for name in names)
            passed_on = part.origins if part.is_exported and part.is_changed else []
            part.is_function = any(it and it.functions for it in (part.old, *passed_on))

    def _used_by(self, user: Part, by_name: dict[str, list[Part]]) -> Iterator[Part]:
        imports_all = (user.path, "*") in self.parts
        for version in user.versions:
            for name in sorted(version.members):
                yield from by_name.get(name, ())
            for name in sorted(version.names):
                for it in by_name.get(name, ()):
                    if (it.path == user.path or imports_all) and it.owner in ("", name, user.owner):
                        yield it
        around = (user.owner, LOOSE_CODE, "*") if user.is_function else ()
        yield from (
            self.parts[user.path, name] for name in around if name and (user.path, name) in self.parts
        )

    def members(self, kind: Part) -> list[Part]:
        return [it for it in self.parts.values() if (it.path, it.owner) == (kind.path, kind.name)]

    def class_of(self, part: Part) -> Part | None:
        return self.parts.get((part.path, part.owner)) if part.owner else None

    def is_gone(self, part: Part) -> bool:
        """Whether callers lose it, for certain. What may be inherited or imported with `*` must be run."""
        if not part.old or part.new or part.is_private or part.own_name in CONSTRUCTORS:
            return False
        if kind := self.class_of(part):
            return part.is_function and bool(kind.new and kind.new.is_class and not kind.new.inherits)
        if (star := self.parts.get((part.path, "*"))) and star.new:
            return False
        return part.is_function or part.old.is_class or part.is_exported

    def is_internal(self, part: Part) -> bool:
        """Whether only its users can say if it is right, since its contract with them may have changed."""
        if not part.is_private:
            return False
        if not (part.old and part.new) or part.old.signature != part.new.signature:
            return True
        return any(user.is_changed for user in reached([part], lambda it: it.is_private)[1:])

    def other_fields(self, kind: Part) -> set[str]:
        """Those that the objects of only one version have."""
        members = self.members(kind)
        old, new = (
            {name for it in versions if it for name in (it.fields if it.functions else [it.own_name])}
            for versions in ([it.old for it in members], [it.new for it in members])
        )
        return {name for name in old ^ new if not name.isupper()}

    def keeps_other_state(self, kind: Part) -> bool:
        """Whether an object of the old class may be no valid object of the new one."""
        changed = [it for it in self.members(kind) if it.is_changed and it.is_function]
        writes = any(version.fields for it in changed for version in it.versions)
        made_otherwise = any(it.own_name in CONSTRUCTORS for it in changed)
        return made_otherwise or (writes and len(changed) > 1) or bool(self.other_fields(kind))
