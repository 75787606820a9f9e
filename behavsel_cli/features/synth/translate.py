"""Turns integer and boolean Python into Z3 terms, exactly or not at all. Nothing is executed."""

import ast
import operator
from collections.abc import Callable, Sequence
from typing import Any

import z3

from behavsel_cli.features.synth.state import depth_of
from behavsel_cli.features.synth.terms import (
    Products,
    Term,
    UntranslatableError,
    as_int,
    builtin,
    choose,
    constant,
    floor_divide,
    known,
    modulo,
    truth,
)
from behavsel_cli.model.values import shorten
from behavsel_cli.source.state import never_runs, tree_of

Scope = dict[str, Term | None]  # None: a local that may have no value here.

_MOST_STEPS = 5000
_DEEPEST = 200  # Levels of syntax, summed over the calls in progress: well within Python's own limit.
_LARGEST_POWER = 64
_COMPARISONS: dict[type, Callable[[Term, Term], Term]] = {
    ast.Lt: operator.lt,
    ast.LtE: operator.le,
    ast.Gt: operator.gt,
    ast.GtE: operator.ge,
    ast.Eq: operator.eq,
    ast.NotEq: operator.ne,
}
_LOGIC = {ast.BitAnd: z3.And, ast.BitOr: z3.Or, ast.BitXor: z3.Xor}


def translate(
    source: str, entry: str, args: Sequence[Term], kwargs: Scope, holes: Scope
) -> tuple[Term, Term]:
    """The result of a call, and the condition under which it returns an integer or a boolean."""
    tree = tree_of(source)
    if tree is None:
        return z3.IntVal(0), z3.BoolVal(False)
    if depth_of(tree) > _DEEPEST:
        raise UntranslatableError("the program is nested too deeply")
    module = _Module(holes)
    module.load(tree)
    if entry not in module.functions:
        raise UntranslatableError(f"{entry} is not a plain top-level function")
    result = module.call(module.functions[entry][0], args, kwargs, z3.BoolVal(True))
    return result, z3.And(*module.conditions)


def _unsupported(node: ast.stmt | ast.expr, why: str = "is not integer or boolean arithmetic") -> Exception:
    text = shorten(ast.unparse(node).partition("\n")[0], 50)
    return UntranslatableError(f"line {node.lineno}, `{text}`, {why}")


class _Module:
    def __init__(self, holes: Scope) -> None:
        self.names = dict(holes)
        self.functions: dict[str, tuple[ast.FunctionDef, Scope]] = {}  # With their defaults.
        self.conditions: list[Term] = []
        self.products = Products()
        self.steps = self.depth = 0

    def load(self, tree: ast.Module) -> None:
        frame = _Frame(self, self.names, z3.BoolVal(True))
        for statement in tree.body:
            match statement:
                case ast.FunctionDef(name, ast.arguments(vararg=None, kwarg=None) as spec, decorator_list=[]):
                    named = [*spec.posonlyargs, *spec.args][::-1]
                    pairs = [*zip(named, spec.defaults[::-1], strict=False)]
                    pairs += [(a, d) for a, d in zip(spec.kwonlyargs, spec.kw_defaults, strict=True) if d]
                    self.functions[name] = statement, {a.arg: frame.value(d, frame.live) for a, d in pairs}
                    self.names.pop(name, None)
                case ast.Import(aliases) | ast.ImportFrom(names=aliases) if aliases[0].name != "*":
                    self.names.update({(a.asname or a.name).partition(".")[0]: None for a in aliases})
                case _ if not never_runs(statement):
                    frame.run([statement])

    def call(self, function: ast.FunctionDef, args: Sequence[Term], kwargs: Scope, live: Term) -> Term:
        spec = function.args
        positional = [item.arg for item in (*spec.posonlyargs, *spec.args)]
        keywords = {item.arg for item in (*spec.args, *spec.kwonlyargs)} - set(positional[: len(args)])
        given = self.functions[function.name][1] | dict(zip(positional, args, strict=False)) | kwargs
        if (
            len(args) > len(positional)
            or kwargs.keys() - keywords
            or keywords.union(positional) - given.keys()
        ):
            raise _unsupported(function, "is called with other arguments than it takes")
        depth = depth_of(function)
        if self.depth + depth > _DEEPEST or function.name in self.names:
            raise _unsupported(function, "recurses too deeply, or is redefined")
        nodes = list(ast.walk(function))
        if any(isinstance(node, ast.Yield | ast.YieldFrom | ast.Global) for node in nodes):
            raise _unsupported(function, "is a generator or uses `global`")
        assigned = {node.id for node in nodes if isinstance(node, ast.Name) and type(node.ctx) is ast.Store}
        frame = _Frame(self, dict.fromkeys(assigned) | given, live)
        self.depth += depth
        frame.run(function.body)
        self.depth -= depth
        if self.depth and known(frame.live) is not False and not _ends(function.body):
            raise _unsupported(function, "may return None")
        self.conditions.append(z3.Not(frame.live))
        return z3.IntVal(0) if frame.result is None else frame.result


def _ends(body: list[ast.stmt]) -> bool:
    """Whether every path returns or raises."""
    match body[-1:]:
        case [ast.If(_, then, otherwise)]:
            return _ends(then) and _ends(otherwise)
        case [ast.Return() | ast.Raise()]:
            return True
    return False


class _Frame:
    """Follows every branch. `live` is the condition under which the current statement is reached."""

    def __init__(self, module: _Module, scope: Scope, live: Term) -> None:
        self._module, self._scope, self.live = module, scope, live
        self.result: Term | None = None

    def run(self, statements: list[ast.stmt]) -> None:
        for statement in statements:
            if known(self.live) is False:
                return
            self._step(statement)
            self._statement(statement)

    def _step(self, node: ast.stmt | ast.expr) -> None:
        self._module.steps += 1
        if self._module.steps > _MOST_STEPS:
            raise _unsupported(node, f"takes the program past {_MOST_STEPS:,} steps")

    def _statement(self, node: ast.stmt) -> None:
        match node:
            case ast.Return(ast.expr() as value):
                result = self.value(value, self.live)
                self.result = result if self.result is None else choose(self.live, result, self.result)
                self.live = z3.BoolVal(False)
            case ast.Assign([ast.Tuple(targets)], ast.Tuple(values)) if len(targets) == len(values):
                self._assign(targets, [self.value(value, self.live) for value in values])
            case ast.Assign(targets, value):
                self._assign(targets, [self.value(value, self.live)] * len(targets))
            case ast.AnnAssign(target, _, ast.expr() as value):
                self._assign([target], [self.value(value, self.live)])
            case ast.AugAssign(ast.Name() as target, op, value):
                combined = ast.copy_location(ast.BinOp(target, op, value), node)
                self._assign([target], [self.value(combined, self.live)])
            case ast.If(test, then, otherwise):
                self._branch(truth(self.value(test, self.live)), then, otherwise)
            case ast.For(target, ast.Call(ast.Name("range"), bounds, []), body, []) if self._is_builtin(
                "range"
            ):
                numbers = [self._fixed(bound, self.live) for bound in bounds]
                if not 1 <= len(numbers) <= 3 or numbers[2:] == [0]:
                    raise _unsupported(node)
                for number in range(*numbers):
                    self._step(node)
                    self._assign([target], [z3.IntVal(number)])
                    self.run(body)
            case ast.Raise():
                self._module.conditions.append(z3.Not(self.live))
                self.live = z3.BoolVal(False)
            case ast.Assert(test):
                self._require(truth(self.value(test, self.live)), self.live)
            case ast.Pass() | ast.Expr(ast.Constant()):
                pass
            case _:
                raise _unsupported(node)

    def _assign(self, targets: Sequence[ast.expr], values: list[Term]) -> None:
        for target, value in zip(targets, values, strict=True):
            if not isinstance(target, ast.Name):
                raise _unsupported(target)
            self._scope[target.id] = value

    def _branch(self, test: Term, then: list[ast.stmt], otherwise: list[ast.stmt]) -> None:
        before, live = dict(self._scope), self.live
        ends = []
        for condition, body in ((test, then), (z3.Not(test), otherwise)):
            self.live = z3.And(live, condition)
            self.run(body)
            if known(self.live) is not False:
                ends.append((self.live, dict(self._scope)))
            self._scope.clear()
            self._scope.update(before)
        self.live = z3.Or(*(reached for reached, _ in ends))
        for name in {name for _, scope in ends for name in scope}:
            first, last = ends[0][1].get(name), ends[-1][1].get(name)
            self._scope[name] = None if first is None or last is None else choose(test, first, last)

    def _require(self, condition: Term, live: Term) -> None:
        self._module.conditions.append(z3.Implies(live, condition))

    def _is_builtin(self, name: str) -> bool:
        return not any(name in names for names in (self._scope, self._module.names, self._module.functions))

    def _fixed(self, node: ast.expr, live: Term) -> int:
        number = known(as_int(self.value(node, live)))
        if number is None:
            raise _unsupported(node, "must be a fixed number there")
        return number

    def value(self, node: ast.expr, live: Term) -> Term:
        self._step(node)
        match node:
            case ast.Constant(int(number)):
                return constant(number)
            case ast.Name(name):
                term = self._scope.get(name, self._module.names.get(name))
                if term is None:
                    raise _unsupported(node, "is not sure to hold an integer or a boolean")
                return term
            case ast.UnaryOp(ast.Not(), operand):
                return z3.Not(truth(self.value(operand, live)))
            case ast.UnaryOp(op, operand):
                number = as_int(self.value(operand, live))
                return number if type(op) is ast.UAdd else -number if type(op) is ast.USub else -number - 1
            case ast.BinOp():
                return self._arithmetic(node, live)
            case ast.BoolOp(op, [first, *rest]):
                result = self.value(first, live)
                for operand in rest:
                    goes_on = truth(result) if type(op) is ast.And else z3.Not(truth(result))
                    result = self._if(goes_on, operand, result, live)
                return result
            case ast.IfExp(test, then, otherwise):
                condition = truth(self.value(test, live))
                fallback = self._if(z3.Not(condition), otherwise, None, live)
                return self._if(condition, then, fallback, live)
            case ast.Compare():
                return self._comparison(node, live)
            case ast.Call(ast.Name(name), args, keywords) if all(keyword.arg for keyword in keywords):
                values = [self.value(item, live) for item in args]
                named: Scope = {str(keyword.arg): self.value(keyword.value, live) for keyword in keywords}
                if name in self._module.functions and name not in self._scope:
                    return self._module.call(self._module.functions[name][0], values, named, live)
                if self._is_builtin(name) and not named and (term := builtin(name, values)) is not None:
                    return term
        raise _unsupported(node)

    def _if(self, condition: Term, node: ast.expr, otherwise: Term | None, live: Term) -> Any:
        """The node is evaluated only under the condition."""
        if known(condition) is False:
            return otherwise
        value = self.value(node, z3.And(live, condition))
        return value if otherwise is None else choose(condition, value, otherwise)

    def _comparison(self, node: ast.Compare, live: Term) -> Term:
        left, holds = as_int(self.value(node.left, live)), z3.BoolVal(True)
        match node.ops, node.comparators:
            case [ast.In() | ast.NotIn() as op], [ast.Tuple(items) | ast.List(items) | ast.Set(items)]:
                found = z3.Or(*(left == as_int(self.value(item, live)) for item in items))
                return found if type(op) is ast.In else z3.Not(found)
        for relation, operand in zip(node.ops, node.comparators, strict=True):
            if type(relation) not in _COMPARISONS:
                raise _unsupported(node)
            right = as_int(self.value(operand, z3.And(live, holds)))
            left, holds = right, z3.And(holds, _COMPARISONS[type(relation)](left, right))
        return holds

    def _product(self, node: ast.expr, factors: list[Term]) -> Term:
        if (product := self._module.products.of(factors)) is None:
            raise _unsupported(node, "multiplies too many factors")
        return product

    def _arithmetic(self, node: ast.BinOp, live: Term) -> Term:
        kind, left = type(node.op), self.value(node.left, live)
        if kind in (ast.Pow, ast.LShift, ast.RShift):
            count = self._fixed(node.right, live)
            if not 0 <= count <= _LARGEST_POWER:
                raise _unsupported(node, f"needs a power from 0 to {_LARGEST_POWER}")
            if kind is ast.Pow:
                return self._product(node, [as_int(left)] * count)
            return as_int(left) * 2**count if kind is ast.LShift else as_int(left) / 2**count
        right = self.value(node.right, live)
        if kind in _LOGIC and z3.is_bool(left) and z3.is_bool(right):
            return _LOGIC[kind](left, right)
        left, right = as_int(left), as_int(right)
        if kind in (ast.Add, ast.Sub):
            return left + right if kind is ast.Add else left - right
        if kind is ast.Mult:
            return self._product(node, [left, right])
        if kind not in (ast.FloorDiv, ast.Mod):
            raise _unsupported(node, "uses an operator that has no exact translation")
        self._require(right != 0, live)
        return floor_divide(left, right) if kind is ast.FloorDiv else modulo(left, right)
