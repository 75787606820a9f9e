"""Shows from its bytecode that a program can reach nothing but its own values and its arguments.

Such a program cannot see its own text, and cannot change or read another program in its process. It can
still use up time and memory, print, and leave a generator whose `finally` runs when it is collected.

Every list here names what is safe. Whatever is added must not hand out a frame, a namespace, a metaclass or
a shared mutable object, and must not get, set or evaluate anything that a string names. That rules out
`attrgetter`, `wraps`, `get_type_hints`, `typing.Type`, `string.Formatter`, `gi_frame` and `random`.
"""

import ast
import builtins
import re
import sys
from collections import defaultdict
from collections.abc import Iterator
from importlib import import_module
from inspect import CO_GENERATOR
from opcode import hasname, opmap
from types import CodeType
from weakref import WeakKeyDictionary

from behavsel_cli.model.programs import Program
from behavsel_cli.source.syntax import parse_module


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


PURE_MODULES = {
    "__future__": "annotations division print_function",
    "bisect": "bisect bisect_left bisect_right insort insort_left insort_right",
    "cmath": "phase polar rect",
    "collections": "Counter OrderedDict abc defaultdict deque namedtuple",
    "collections.abc": "Callable Hashable Iterable Iterator Mapping Sequence",
    "copy": "copy deepcopy",
    "decimal": "Decimal ROUND_CEILING ROUND_DOWN ROUND_FLOOR ROUND_HALF_EVEN ROUND_HALF_UP ROUND_UP",
    "fractions": "Fraction",
    "functools": "cache cmp_to_key lru_cache partial reduce",
    "hashlib": "md5 sha1 sha256",
    "heapq": "heapify heappop heappush heappushpop heapreplace merge nlargest nsmallest",
    "itertools": """accumulate chain combinations combinations_with_replacement compress count cycle dropwhile
        filterfalse groupby islice pairwise permutations product repeat starmap takewhile tee zip_longest""",
    "math": """acos asin atan atan2 cbrt ceil comb copysign cos degrees dist e exp fabs factorial floor fmod
        fsum gcd hypot inf isclose isfinite isinf isnan isqrt lcm log log10 log2 modf nan perm pi pow prod
        radians sin sqrt tan tanh tau trunc""",
    "numbers": "Integral Number Real",
    "operator": "add and_ eq floordiv ge gt itemgetter le lt mod mul ne neg or_ sub truediv xor",
    "re": """DOTALL I IGNORECASE M MULTILINE S VERBOSE compile escape findall finditer fullmatch match search
        split sub subn""",
    "statistics": "mean median mode pstdev stdev variance",
    "string": "ascii_letters ascii_lowercase ascii_uppercase digits hexdigits punctuation whitespace",
    "sys": "float_info maxsize",
    "typing": "Any DefaultDict Deque Dict FrozenSet Generator List Optional Set Tuple Union",
}
_OF_VALUES = """
    add append appendleft args as_integer_ratio bit_count bit_length capitalize casefold center clear
    conjugate copy count decode denominator difference difference_update digest discard elements encode end
    endswith epsilon expandtabs extend extendleft find from_bytes from_iterable fromhex fromkeys get group
    groupdict groups hex hexdigest imag index insert intersection intersection_update is_integer isalnum
    isalpha isascii isdecimal isdigit isdisjoint isidentifier islower isnumeric isprintable isspace issubset
    issuperset istitle isupper items join keys limit_denominator ljust lower lstrip maketrans max min
    most_common move_to_end numerator partition pop popitem popleft quantize real remove removeprefix
    removesuffix replace reverse rfind rindex rjust rotate rpartition rsplit rstrip setdefault sort span split
    splitlines start startswith strip subtract swapcase symmetric_difference title to_bytes total translate
    union update upper values zfill
"""
ATTRIBUTES = _words(" ".join([_OF_VALUES, *PURE_MODULES.values()]))
BUILTINS = _words("""
    abs all any ascii bin bool bytearray bytes callable chr classmethod complex dict divmod enumerate filter
    float format frozenset hash hex input int isinstance issubclass iter len list map max min next object oct
    ord pow print range repr reversed round set slice sorted staticmethod str sum tuple zip
    ArithmeticError AssertionError AttributeError EOFError Exception IndexError KeyError LookupError NameError
    NotImplemented NotImplementedError OverflowError RecursionError RuntimeError StopIteration TypeError
    ValueError ZeroDivisionError
""")
# The compiler's own. With a method such as `__eq__`, a program's code could run from a library's cache.
_SPECIAL_NAMES = _words("""
    __annotate__ __annotate_func__ __annotations__ __classdictcell__ __conditional_annotations__ __doc__
    __firstlineno__ __module__ __name__ __qualname__ __static_attributes__
""")
# `site` adds the last few, in the child if not here.
_ALL_BUILTINS = frozenset(vars(builtins)) | _words("copyright credits exit help license quit")

# What each instruction does with its name, and how many low bits of its argument are flags.
_USES = {
    opmap[name]: use
    for name, use in {
        "LOAD_GLOBAL": ("read", 1),
        "LOAD_NAME": ("read", 0),
        "LOAD_FROM_DICT_OR_GLOBALS": ("read", 0),
        "STORE_GLOBAL": ("bound", 0),
        "STORE_NAME": ("bound", 0),
        "DELETE_GLOBAL": ("bound", 0),
        "DELETE_NAME": ("bound", 0),
        "LOAD_ATTR": ("attribute", 1 if sys.version_info >= (3, 12) else 0),
        "LOAD_METHOD": ("attribute", 0),
        "IMPORT_FROM": ("attribute", 0),
        "IMPORT_NAME": ("module", 0),
    }.items()
    if name in opmap
}
_NAMING = frozenset([*hasname, opmap["MATCH_CLASS"]])  # A class pattern has its attributes as constants.
_MOST_NAMES = 128  # With more, an instruction's argument would not fit in its one byte.
_AT_CLOSING = frozenset(opmap[name] for name in ("PUSH_EXC_INFO", "SEND"))
_NARROW_ERRORS = _words("""
    AssertionError AttributeError EOFError IndexError KeyError OverflowError StopIteration TypeError
    ValueError ZeroDivisionError
""")
_SAFE_IN_PLAIN_USE = _words("type .format")
_OF_STREAMS = _words("""
    exit quit .exit .stdin .stdout .stderr .buffer .read .readline .readlines .write .writelines .flush
    .setrecursionlimit
""")
_UNLISTED: WeakKeyDictionary[Program, set[str] | None] = WeakKeyDictionary()  # Each run of a task asks again.
_FIELD_WITH_LOOKUP = re.compile(r"\{[^}:!]*[.\[]")


def is_harmless(program: Program, streams: bool = False) -> bool:
    """Assumes that `PURE_MODULES` are the standard ones, and that it is given only harmless values.

    With `streams`, it may use the standard streams and the limit on recursion, which must then be its own.
    """
    if (unlisted := _UNLISTED.get(program, ...)) is ...:
        unlisted = _UNLISTED[program] = _unlisted_names(program)
    return unlisted is not None and unlisted <= (_OF_STREAMS if streams else frozenset())


def may_run_when_collected(program: Program) -> bool:
    """A generator that was left unfinished runs its `finally`, and the `close` of what it yields from."""
    codes = code_objects(program.code) if program.code and "yield" in program.source else ()
    return any(it.co_flags & CO_GENERATOR and not _AT_CLOSING.isdisjoint(it.co_code[::2]) for it in codes)


def may_hide_a_limit(program: Program) -> bool:
    """Whether it may catch a MemoryError or RecursionError, which a neighbour's leavings could bring on."""
    if "try" not in program.source:
        return False
    statements = list(ast.walk(parse_module(program.source)))
    handlers = [node.type for node in statements if isinstance(node, ast.ExceptHandler)]
    caught = [part for it in handlers for part in (it.elts if isinstance(it, ast.Tuple) else [it])]
    has_finally = any(isinstance(node, ast.Try | ast.TryStar) and node.finalbody for node in statements)
    return has_finally or not all(isinstance(it, ast.Name) and it.id in _NARROW_ERRORS for it in caught)


def _unlisted_names(program: Program) -> set[str] | None:
    """The built-in names and `.attributes` that it uses beyond the lists. None if it does worse than that."""
    if program.code is None:
        return None
    names: defaultdict[str, set[str]] = defaultdict(set)
    provided = _ALL_BUILTINS
    starred = False
    for code in code_objects(program.code):
        if len(code.co_names) > _MOST_NAMES:
            return None
        starred = starred or ("*",) in code.co_consts
        for operation, argument in set(zip(code.co_code[::2], code.co_code[1::2], strict=True)):
            if operation in _NAMING:
                if operation not in _USES:
                    return None
                use, flag_bits = _USES[operation]
                names[use].add(code.co_names[argument >> flag_bits])
    if not names["module"] <= PURE_MODULES.keys():
        return None
    if any(name.startswith("__") for name in (names["read"] | names["bound"]) - _SPECIAL_NAMES):
        return None
    if starred:
        provided |= {name for module in names["module"] for name in dir(import_module(module))} - ATTRIBUTES
    unlisted = (names["read"] & provided) - BUILTINS - _SPECIAL_NAMES
    unlisted |= {f".{name}" for name in names["attribute"] - ATTRIBUTES}
    if unlisted & _SAFE_IN_PLAIN_USE and _are_plain_uses(program.source):
        return unlisted - _SAFE_IN_PLAIN_USE
    return unlisted


def code_objects(code: CodeType) -> Iterator[CodeType]:
    waiting = [code]
    while waiting:
        yield (code := waiting.pop())
        waiting += [item for item in code.co_consts if type(item) is CodeType]


def _are_plain_uses(source: str) -> bool:
    """`type` can make any class, and `str.format` can read any attribute. Their common uses do neither."""
    compared: set[ast.AST] = set()
    for node in ast.walk(parse_module(source)):  # Parents come first.
        match node:
            case ast.Compare(left, _, others):
                for side in (left, *others):
                    match side:
                        case ast.Call(function, [argument]) if not isinstance(argument, ast.Starred):
                            compared.add(function)
            case ast.Name("type") if node not in compared:
                return False
            case ast.Attribute(ast.Constant(str(text)), "format") if not _FIELD_WITH_LOOKUP.search(text):
                pass
            case ast.Attribute(_, "format"):
                return False
    return True
