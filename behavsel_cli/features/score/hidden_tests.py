"""Finds the tests in a row of a tasks file."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from behavsel_cli.errors import UsageError
from behavsel_cli.features.score.options import ScoreOptions
from behavsel_cli.inputs.reading.asserts import asserts_from_lines
from behavsel_cli.model.calls import Arguments
from behavsel_cli.model.cases import Case
from behavsel_cli.tasks.defaults import with_defaults

_PASSED_ON = ("checker", "prelude", "stdin", "same", "rtol", "atol", "unordered")
_ANSWERED_BY_REFERENCE = ("base_input", "plus_input")
HIDDEN_FIELDS = ("test", "input_output", *_ANSWERED_BY_REFERENCE)  # Tests that `batch` never reads.
FIELDS = (
    *("entry_point", "prompt", "starter_code", "test", "tests", "input_output", "inputs", "examples"),
    *("canonical_solution", "reference", "assertion", *_ANSWERED_BY_REFERENCE, *_PASSED_ON),
)
# Between two programs' floats, which rounding alone sets apart. These are EvalPlus's, so that scores compare.
_RTOL, _ATOL = 1e-7, 1e-6
_ORDERLESS = (("set",), ("sorted",))


def with_hidden_tests(options: ScoreOptions) -> tuple[ScoreOptions, list[Case]]:
    """The options with what their `task` adds, and the calls that only a reference can answer."""
    row = {name: value for name, value in (options.task or {}).items() if value is not None}
    place = options.place or "task"
    found = {name: row.get(name) for name in _PASSED_ON} | {"entry": row.get("entry_point")}
    calls = []
    if options.tests or options.inputs or options.examples or options.driver:
        return with_defaults(options, found), []
    # Before `test`: a row that has both keeps there the few tests that these inputs include and extend.
    if _reference(row) and any(row.get(name) for name in _ANSWERED_BY_REFERENCE):
        asserted = _asserted(row, options.entry or row.get("entry_point", ""))
        calls = _listed_calls(row, [case.call.args for case in asserted], place)
        if any(claim.through in _ORDERLESS for case in asserted for claim in case.guesses):
            found["unordered"] = row.get("unordered", True)
        found |= {"reference": _reference(row), "rtol": _RTOL, "atol": row.get("atol") or _ATOL}
    elif tests := row.get("test") or row.get("tests"):
        found["tests"] = _source(tests, place)
    elif row.get("input_output"):
        found |= _input_output(row["input_output"], place)
    else:
        found |= {"inputs": row.get("inputs"), "examples": row.get("examples"), "reference": _reference(row)}
    return with_defaults(options, found), calls


def _reference(row: Mapping[str, Any]) -> str | None:
    if "canonical_solution" in row:
        return f"{row.get('prompt', '')}{row['canonical_solution']}"
    return row.get("reference")


def _source(tests: object, place: str) -> str:
    lines: Sequence[Any] = tests if isinstance(tests, list | tuple) else [tests]
    if not all(isinstance(line, str) for line in lines):
        raise UsageError(f"{place}: 'test' must be Python source, or a list of asserts")
    return "\n".join(lines)


def _asserted(row: Mapping[str, Any], entry: str) -> list[Case]:
    """The task's own asserts, which show its arguments' types and whether a result's order matters."""
    lines = f"{row.get('prompt', '')}\n{row.get('assertion', '')}".splitlines()
    return asserts_from_lines(
        [it for it in lines if it.startswith("assert ")], "", entry, trusted=False
    ).inputs


def _listed_calls(row: Mapping[str, Any], models: list[tuple[Any, ...]], place: str) -> list[Case]:
    cases = []
    for name in _ANSWERED_BY_REFERENCE:
        listed = row.get(name) or []
        if not isinstance(listed, list) or not all(isinstance(args, list | tuple) for args in listed):
            raise UsageError(f"{place}: '{name}' must be a list of argument lists")
        for number, args in enumerate(listed, 1):
            typed = (_like(arg, [it[at] for it in models if at < len(it)]) for at, arg in enumerate(args))
            cases.append(Case(Arguments(tuple(typed)), place=f"{place}, {name} {number}"))
    return cases


def _like(value: Any, models: list[Any], outer: type = list) -> Any:
    """JSON has no tuples, sets or complex numbers. A value gets the type that the task's asserts give it."""
    kinds = set(map(type, models))
    if isinstance(value, dict):
        inner = [item for model in models if type(model) is dict for item in model.values()]
        return {key: _like(item, inner) for key, item in value.items()}
    with suppress(TypeError, ValueError):  # It stays as it was written.
        if isinstance(value, str) and kinds and kinds <= {complex, float, int}:
            return complex(value) if complex in kinds or "j" in value else float(value)
        if isinstance(value, list):
            inner = [item for model in models if type(model) in (list, tuple, set) for item in model]
            kind: type = next((it for it in (list, tuple, set) if it in kinds), outer)
            return kind(_like(item, inner, kind) for item in value)
    return value


def _input_output(given: object, place: str) -> dict[str, Any]:
    """Parallel lists of inputs and outputs: of a whole program or, with `fn_name`, of a function."""
    try:
        table: Any = json.loads(given) if isinstance(given, str) else given
        pairs = list(zip(table["inputs"], table["outputs"], strict=True))
        if not table.get("fn_name"):
            return {"stdin": True, "inputs": [{"stdin": _text(a), "expect": _text(b)} for a, b in pairs]}
        if all(isinstance(args, str) for args, _ in pairs):  # An argument on each line, as JSON.
            pairs = [([*map(json.loads, args.splitlines())], json.loads(answer)) for args, answer in pairs]
        elif all(isinstance(answer, list) and len(answer) == 1 for _, answer in pairs):
            pairs = [(args, answer) for args, [answer] in pairs]  # Wrapped, as the arguments are.
    except (KeyError, TypeError, ValueError, RecursionError) as error:
        raise UsageError(
            f"{place}: 'input_output' must be JSON with the lists 'inputs' and 'outputs', "
            f"of one length ({type(error).__name__}: {error})"
        ) from None
    return {"entry": table["fn_name"], "inputs": [{"args": a, "expect": b} for a, b in pairs]}


def _text(given: object) -> str:
    return "".join(f"{line}\n" for line in given) if isinstance(given, list) else str(given)
