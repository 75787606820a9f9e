"""Recognises programs that must behave alike, so that one run serves them all."""

import marshal
from collections.abc import Hashable
from functools import lru_cache
from opcode import opmap
from types import CodeType
from typing import Any

from behavsel_cli.model.programs import Program
from behavsel_cli.source.harmless import code_objects, is_harmless

_VARIADIC_FLAGS = (0x04, 0x08)
_NESTED = (tuple, slice, CodeType)
_CATCHING = (opmap["CHECK_EXC_MATCH"], opmap["CHECK_EG_MATCH"])


def fingerprint(program: Program, exact: bool) -> Hashable:
    """The text, unless the program is shown not to see that.

    Then comments are ignored and, unless `exact`, so are line numbers and local names other than parameters.
    """
    if program.code is None or program.files or not is_harmless(program):
        return program.source, program.unreadable
    # The message of an error that it catches may hold a local's name.
    catches = any(it in code.co_code[::2] for code in code_objects(program.code) for it in _CATCHING)
    # As bytes, because 1, 1.0 and True are equal as constants. This version ignores which are one object.
    return marshal.dumps(_parts(program.code, exact, exact or catches), 2)


@lru_cache(maxsize=16)
def is_harmless_prelude(source: str) -> bool:
    return is_harmless(Program(source))


def _parts(item: Any, lines: bool, names: bool) -> Any:
    """A constant in the form that `marshal` can write. A list stands for code or a slice."""
    if type(item) is tuple:
        return tuple([_parts(it, lines, names) if type(it) in _NESTED else it for it in item])
    if type(item) is slice:
        return [item.start, item.stop, item.step]
    if type(item) is not CodeType:
        return item
    parameters = item.co_argcount + item.co_kwonlyargcount
    parameters += sum(bool(item.co_flags & flag) for flag in _VARIADIC_FLAGS)
    return [
        item.co_code,
        item.co_exceptiontable,
        item.co_names,
        item.co_qualname,
        (item.co_flags, item.co_argcount, item.co_posonlyargcount, item.co_kwonlyargcount, item.co_nlocals),
        (item.co_cellvars, item.co_freevars),
        item.co_varnames if names else item.co_varnames[:parameters],
        list(item.co_lines()) if lines else None,
        _parts(item.co_consts, lines, names),
    ]
