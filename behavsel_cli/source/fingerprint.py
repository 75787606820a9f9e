"""Recognises programs that must behave alike, so that one run serves them all."""

import marshal
from collections.abc import Hashable
from types import CodeType
from typing import Any

from behavsel_cli.model.programs import Program

_VARIADIC_FLAGS = (0x04, 0x08)
# A program that uses one of these can see its own local names or line numbers.
_REFLECTIVE = frozenset(
    "locals vars dir eval exec inspect traceback dis _getframe __code__ f_locals gi_frame tb_frame "  # noqa: SIM905
    "tb_lineno __traceback__ exc_info NameError UnboundLocalError".split()
)


def fingerprint(program: Program, exact: bool) -> Hashable:
    """Ignores comments and, unless `exact`, line numbers and local names other than parameters."""
    if program.code is None:
        return program.source, program.unreadable
    names: set[str] = set()
    parts = _parts(program.code, exact, names)
    if not exact and not _REFLECTIVE.isdisjoint(names):
        return fingerprint(program, exact=True)
    return marshal.dumps(parts, 2)  # As bytes, because 1, 1.0 and True are equal as constants.


def _parts(code: CodeType, exact: bool, names: set[str]) -> list[Any]:
    names.update(code.co_names)
    parameters = code.co_argcount + code.co_kwonlyargcount
    parameters += sum(bool(code.co_flags & flag) for flag in _VARIADIC_FLAGS)
    return [
        code.co_code,
        code.co_exceptiontable,
        code.co_names,
        code.co_name,
        (code.co_flags, code.co_argcount, code.co_posonlyargcount, code.co_kwonlyargcount, code.co_nlocals),
        (code.co_cellvars, code.co_freevars),
        (code.co_varnames, list(code.co_lines())) if exact else code.co_varnames[:parameters],
        [_parts(item, exact, names) if type(item) is CodeType else item for item in code.co_consts],
    ]
