"""Seeds from the entry's type annotations, drawn by Hypothesis. Annotations are read, never evaluated."""

import ast
import string
import tempfile
import warnings
from collections import Counter
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from behavsel_cli.inputs.making.arguments.harvest import spread
from behavsel_cli.model.programs import Program

if TYPE_CHECKING:
    from hypothesis.strategies import SearchStrategy

Parameter = tuple[str, str]  # Its name, and its annotation's text or "".
_SEQUENCES = {"list", "sequence", "iterable", "collection", "mutablesequence"}
_MAPPINGS = {"dict", "mapping", "mutablemapping"}
_DRAWS = 12


class UnknownTypeError(Exception):
    pass


def required_parameters(programs: Sequence[Program], entry: str) -> list[Parameter] | None:
    """The commonest number of them, each with its commonest name and annotation."""
    signatures = [
        found for program in spread(programs, 25) if (found := _signature(program, entry)) is not None
    ]
    if not signatures:
        return None
    [(count, _)] = Counter(map(len, signatures)).most_common(1)
    columns = zip(*(signature for signature in signatures if len(signature) == count), strict=True)
    return [tuple(map(_commonest, zip(*column, strict=True))) for column in columns]  # type: ignore[misc]


def _commonest(texts: Sequence[str]) -> str:
    return max(filter(None, texts), key=texts.count, default="")


def _signature(program: Program, entry: str) -> list[Parameter] | None:
    if program.code is None:
        return None
    name = entry.rpartition(".")[2]
    with warnings.catch_warnings(action="ignore"):
        tree = ast.parse(program.source)
    for node in ast.walk(tree):
        match node:
            case ast.FunctionDef(name=found, args=args) | ast.AsyncFunctionDef(name=found, args=args) if (
                found == name
            ):
                pass
            case ast.Assign([ast.Name(found)], ast.Lambda(args=args)) if found == name:
                pass
            case _:
                continue
        positional = [*args.posonlyargs, *args.args]
        required = positional[: len(positional) - len(args.defaults)]
        return [
            (it.arg, ast.unparse(it.annotation).strip("'") if it.annotation else "")
            for it in required
            if it.arg not in ("self", "cls")
        ]
    return None


def draw_values(annotation: str, seed: int) -> list[Any]:
    """Small, plain values of the type; none if it is not made of Python's literals."""
    import hypothesis
    from hypothesis.configuration import set_hypothesis_home_dir

    try:
        strategy = _strategy(ast.parse(annotation, mode="eval").body)
    except (UnknownTypeError, SyntaxError, ValueError, RecursionError):
        return []
    values: list[Any] = []

    @hypothesis.seed(seed)
    @hypothesis.settings(
        max_examples=_DRAWS,
        database=None,
        deadline=None,
        phases=[hypothesis.Phase.generate],
        suppress_health_check=list(hypothesis.HealthCheck),
    )
    @hypothesis.given(strategy)
    def collect(value: Any) -> None:
        values.append(value)

    with tempfile.TemporaryDirectory(prefix="behavsel-") as home:
        set_hypothesis_home_dir(home)  # It would otherwise write into the user's folder.
        try:
            collect()
        except (hypothesis.errors.HypothesisException, TypeError):
            return []  # A type that no value has, such as a set of lists.
    return values


def _strategy(node: ast.expr) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    match node:
        case ast.Constant(None):
            return st.none()
        case ast.BinOp(left, ast.BitOr(), right):
            return _strategy(left) | _strategy(right)
        case ast.Subscript(base, inner):
            return _generic(_name(base), inner.elts if isinstance(inner, ast.Tuple) else [inner])
    # Leaves come from short lists: Hypothesis's own mix in constants of whatever modules are loaded.
    text = st.lists(st.sampled_from(string.ascii_lowercase + "aeiou  AEZ12"), max_size=8).map("".join)
    whole = st.sampled_from([*range(1, 21), *range(0, -9, -1)])
    leaves = {
        "int": whole,
        "float": whole.map(lambda number: number * 0.75),
        "bool": st.booleans(),
        "str": text,
        "bytes": text.map(str.encode),
        "any": whole | text,
    }
    return leaves[_name(node)] if _name(node) in leaves else _generic(_name(node), [])


def _generic(name: str, inner: list[ast.expr]) -> "SearchStrategy[Any]":
    from hypothesis import strategies as st

    if name == "literal":
        return st.sampled_from([ast.literal_eval(item) for item in inner])
    if name == "annotated":
        return _strategy(inner[0])
    open_ended = not inner or ast.unparse(inner[-1]) == "..."
    parts = [_strategy(item) for item in (inner[:-1] if open_ended else inner) or [ast.Name("int")]]
    items = st.lists(parts[0], max_size=6)
    if name in ("optional", "union"):
        return st.one_of(*parts, *[st.none()] * (name == "optional"))
    if name in _MAPPINGS:
        return st.dictionaries(parts[0] if inner else _strategy(ast.Name("str")), parts[-1], max_size=4)
    if name == "tuple":
        return items.map(tuple) if open_ended else st.tuples(*parts)
    if name in ("set", "frozenset"):
        return items.map(set if name == "set" else frozenset)
    if name in _SEQUENCES:
        return items
    raise UnknownTypeError


def _name(node: ast.expr) -> str:
    return ast.unparse(node).rpartition(".")[2].lower()
