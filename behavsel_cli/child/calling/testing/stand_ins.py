"""What tests hold in place of a program's functions, and of results that are not data."""

from __future__ import annotations

import sys
import types
from functools import cache

from ...recipes.recipe import HELD, NAME, PROGRAM_MODULE, SPECIAL_METHODS, Recipe

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

    Replay = Any  # The run that they report to.

_ARITHMETIC = "add sub mul truediv floordiv mod pow matmul and or xor lshift rshift".split()  # noqa: SIM905
_ORDER = ["lt", "le", "gt", "ge"]
_UNARY = ["neg", "pos", "abs", "invert"]
# Methods by which tests ask data for a verdict. An object of the program's could answer as it likes.
JUDGING = frozenset(
    "all allclose any compare endswith eq equal equals isdisjoint issubset issuperset startswith".split()  # noqa: SIM905
)
_OF_PYTHON: dict[str, type] = {it.__name__: it for it in (types.GeneratorType, types.CoroutineType)}
_FIRST_BATCH, _GROWTH = 32, 8  # Items are fetched in growing batches, since each batch costs a round.


class Unknown(Exception):
    """The test needs a value that the program has yet to give."""


class Held:
    """An object in the program's process. It equals no data, so it cannot answer for the test."""

    __test__ = False

    def __init__(self, run: Replay, recipe: Recipe | None) -> None:
        # Set past `__setattr__`, under names that the object itself will not have.
        vars(self).update(_run_=run, _recipe_=recipe, _is_instance_=False, _fetched_=[])

    def _step_(self, operation: str, *args: Any, **kwargs: Any) -> Any:
        return self._run_.step(f".{operation}", (self, *args), kwargs)

    def _is_open_(self) -> bool:
        """Whether the test plainly means it to be an object, with operators of its own."""
        return bool(self._is_instance_)

    def __repr__(self) -> str:
        return str(self._step_("repr")) if self._is_open_() else f"<{self._recipe_.args[1]} object>"

    def __str__(self) -> str:
        return str(self._step_("str"))

    @property  # type: ignore[misc]
    def __class__(self) -> type:
        """A library's class, for `isinstance`. Never a class of data, whose methods would trust it."""
        module, name = self._recipe_.args[:2] if self._recipe_ and self._recipe_.args else ("", "")
        if module == "builtins" and name in _OF_PYTHON:
            return _OF_PYTHON[name]
        is_library = module.partition(".")[0] not in (
            "builtins",
            "numpy",
            "pandas",
            "collections",
            "unittest",
        )
        kind = getattr(sys.modules.get(module), name, None) if is_library else None
        return (
            kind
            if isinstance(kind, type) and not issubclass(kind, (int, float, str, list, dict))
            else type(self)
        )

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("__", "_pytest", "_typ")) or (name in JUDGING and not self._is_open_()):
            raise AttributeError(f"the result is not data, and has no {name!r}")
        return self._step_("getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._step_("setattr", name, value)

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._step_("call", *args, **kwargs)

    def __getitem__(self, key: Any) -> Any:
        return self._step_("getitem", key)

    def __setitem__(self, key: Any, value: Any) -> None:
        self._step_("setitem", key, value)

    def __delitem__(self, key: Any) -> None:
        self._step_("delitem", key)

    def __len__(self) -> int:
        return int(_known(self._step_("len")))

    def __bool__(self) -> bool:
        return bool(self._step_("bool")) if {"__bool__", "__len__"} & {*self._recipe_.args[2]} else True

    def __contains__(self, item: Any) -> bool:
        return bool(self._step_("contains", item)) if self._is_open_() else item in iter(self)

    def __iter__(self) -> Iterator[Any]:
        source, batch = self, _FIRST_BATCH
        while True:
            while source._fetched_:
                yield source._fetched_.pop()
            if not batch:
                return
            source, items = _known(source._step_("take", batch))
            source._fetched_.extend(reversed(items))
            batch = 0 if len(items) < batch else batch * _GROWTH

    def __next__(self) -> Any:
        if self.__class__ is types.CoroutineType:
            return next(self.__await__())  # This is how an event loop here drives it.
        return self._fetched_.pop() if self._fetched_ else self._step_("next")

    def __await__(self) -> Any:
        return self._step_("await")
        yield

    def __enter__(self) -> Any:
        return self._run_.share("it uses an object of the program's in a `with`")

    def __exit__(self, *_: object) -> None:
        return None

    def __array__(self, *_: Any, **__: Any) -> Any:
        return _known(self._step_("array"))

    def __hash__(self) -> int:
        return (
            hash(self._run_.share("it hashes an object of the program's")) if self._is_open_() else id(self)
        )

    def __eq__(self, other: object) -> Any:
        if is_result(other):
            return self._step_("eq", other)
        if isinstance(other, Guess):
            return other
        if self._is_open_() or not self._run_.is_data(other):
            return self._run_.share("it compares objects that are not data")
        return False


class Named(Held):
    """A name that the program defines. What it stands for is not known until it is used."""

    def __init__(self, run: Replay, name: str) -> None:
        super().__init__(run, Recipe(NAME, f"{PROGRAM_MODULE}:{name}"))
        vars(self).update(__doc__=None, __name__=name, __qualname__=name)

    def _is_open_(self) -> bool:
        return True

    def __repr__(self) -> str:
        return f"<{self.__name__}>"

    def __call__(self, *args: Any, **kwargs: Any) -> Any:
        return self._run_.step(self.__name__, args, kwargs)

    def __getattr__(self, name: str) -> Any:
        if name.startswith(("_", "pytest")):
            if sys._getframe(1).f_code.co_filename in self._run_.files:
                return self._run_.share(f"it uses {name}")
            raise AttributeError(name)
        return self._step_("getattr", name)

    def __setattr__(self, name: str, value: Any) -> None:
        self._run_.share("it changes the program")

    def __bool__(self) -> bool:
        return True

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> Any:
        if type(other) is Named or sys._getframe(1).f_code.co_filename not in self._run_.files:
            return other is self  # Test runners compare all that a module holds.
        return super().__eq__(other)

    def __index__(self) -> Any:
        return _known(self._run_.share("it computes with a constant of the program's"))

    def __instancecheck__(self, instance: object) -> bool:
        return bool(self._run_.step(".isinstance", (instance, self), {}))

    def __mro_entries__(self, bases: Any) -> tuple[type, ...]:
        self._run_.share("it extends a class of the program's")
        return ()


class Guess(Held):
    """A result that is not known yet. It agrees with anything, so the test goes on to its other calls."""

    def _step_(self, operation: str, *args: Any, **kwargs: Any) -> Any:
        """Most results are data, whose methods run in the tests' process and need no step."""
        is_likely = self._is_instance_ and operation in ("getattr", "call")
        if self._recipe_ and (is_likely or self._run_.has_objects):
            return super()._step_(operation, *args, **kwargs)
        return self._run_.guess()

    def __repr__(self) -> str:
        self._run_.unsure |= sys._getframe(1).f_code.co_filename in self._run_.files
        return "<unknown>"

    __str__ = __repr__

    def __bool__(self) -> bool:
        self._run_.guess()
        return True

    def __len__(self) -> int:
        raise Unknown

    def __iter__(self) -> Iterator[Any]:
        self._step_("take", _FIRST_BATCH)
        raise Unknown

    def __hash__(self) -> int:
        return id(self)

    def __eq__(self, other: object) -> Any:
        return self._run_.guess()


def _known(value: Any) -> Any:
    if type(value) is Guess:
        raise Unknown
    return value


def _operator(name: str, reflected: bool) -> Callable[..., Any]:
    def apply(self: Held, *others: Any) -> Any:
        if any(type(it) is Guess for it in (self, *others)):
            return self._run_.guess()
        if is_result(self) and all(is_result(it) for it in others) and not reflected:
            return self._step_(f"__{name}__", *others)
        return (
            self._run_.share("it computes with objects that are not data")
            if self._is_open_()
            else NotImplemented
        )

    return apply


for _name in (*_ARITHMETIC, *_ORDER, *_UNARY):
    setattr(Held, f"__{_name}__", _operator(_name, reflected=False))
for _name in _ARITHMETIC:
    setattr(Held, f"__r{_name}__", _operator(_name, reflected=True))


def is_result(value: Any) -> bool:
    return type(value).__base__ is Held and type(value) not in (Named, Guess)


def result_of(run: Replay, label: str, module: str, name: str, methods: list[str]) -> Held:
    """It lacks the special methods that the real object lacks, since `isinstance` goes by those."""
    kind = _without(frozenset(SPECIAL_METHODS) - {"__bool__", *methods})
    return kind(run, Recipe(HELD, str(label), [str(module), str(name), list(map(str, methods))]))


@cache
def _without(methods: frozenset[str]) -> type[Held]:
    if "__await__" not in methods:
        methods -= {"__next__"}
    if "__getitem__" not in methods:
        methods -= {"__iter__"}  # Python iterates by index then.
    return type("Held", (Held,), dict.fromkeys(methods))


def guess_of(run: Replay, label: str) -> Guess:
    return Guess(run, Recipe(HELD, label))
