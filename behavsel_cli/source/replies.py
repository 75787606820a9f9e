"""Takes the program out of a model's reply: the last whole one, with what it needs from other blocks."""

import ast
import re
from functools import cached_property
from itertools import chain, dropwhile

from behavsel_cli.model.programs import Program
from behavsel_cli.source.blocks import Block, answer_in, bare_blocks, fenced_blocks, reads_input
from behavsel_cli.source.definitions import is_demo_name
from behavsel_cli.source.demos import is_definition, needed_by
from behavsel_cli.source.names import Definition, Import, bound_names, line_range, missing_names

_DEFINED = re.compile(r"^[ \t]*(?:async +)?(?:def|class) (\w+)", re.MULTILINE)
_PRINTS = re.compile(r"\b(?:print\(|stdout\b|os\.write\(1)")
_FEEDS_ITSELF = re.compile(r"""\bstdin *= *(?:io\.)?StringIO\(['"]|\bpatch\(.(?:builtins.input|sys.stdin)""")
_DISOWNED = re.compile(
    r"\b(?:common (?:mistake|error|pitfall)|(?:buggy|wrong|incorrect|broken|original|old) "
    r"(?:version|code|way|approach|implementation|solution|function)"
    r"|(?:don't|do not|never) (?:do|write) (?:this|it))\b"
    r"|^#\W*(?:wrong|bad|buggy|incorrect)\b|\N{CROSS MARK}",
    re.IGNORECASE,
)
_OWNED = re.compile(
    r"\b(?:fix|correct|right|instead|avoid|improv|replac|rewrit|updat|final|back\b|revert|keep|use\b)",
    re.IGNORECASE,
)
_SNIPPET_RATIO = 3  # A script this many times shorter than another block illustrates it, and is no rewrite.
_MOST_BLOCKS = 100  # The last ones. Each is compared with all the others.


class _Part:
    """A block, and what it does."""

    def __init__(self, block: Block) -> None:
        self.block, self.code, self.statements = block, block.code, block.statements
        self.bound = bound_names(self.statements)
        self.definitions = [it for it in self.statements if is_definition(it) and not _is_sketch(it)]
        self.defined = bound_names(self.definitions)
        self.acts = any(map(_acts, self.statements))
        self.texts = {line.strip() for line in block.lines} - {""}

    @cached_property
    def missing(self) -> set[str]:
        return missing_names(self.statements)

    @property
    def is_code(self) -> bool:
        """Sample output, and verdicts such as `OK`, parse as Python too."""
        if self.statements:
            return self.acts or any(
                isinstance(it, Definition | Import | ast.Assign) for it in self.statements
            )
        return bool(self.block.label or self.block.starts_as_code or _DEFINED.search(self.code))


Chosen = dict[_Part, set[ast.stmt]]


def program_in(reply: str, script: bool = False) -> Program | None:
    """None if the reply's answer holds no Python. A `script` need not define or read anything to be whole."""
    answer = answer_in(reply)
    fenced = fenced_blocks(answer)
    parts = _parts([block for block in fenced if block.is_python])
    if not (script and parts) and not any(_DEFINED.search(it.code) or reads_input(it.code) for it in parts):
        parts = _parts([*(part.block for part in parts), *bare_blocks(answer, fenced)])
    if not parts:
        return None
    lines = answer.split("\n")
    parts = [part for part in parts if part is parts[0] or not _is_aside(part, lines)]
    chosen = _whole_script(parts, script) or _definitions(parts)
    if not chosen:  # Broken code, whose error should show at its own line.
        longest = max(
            parts, key=lambda it: (bool(_DEFINED.search(it.code)), bool(it.block.label), len(it.code))
        )
        chosen = {longest: set(longest.statements)}
    return _joined(chosen)


def _parts(blocks: list[Block]) -> list[_Part]:
    """Without sample output, excerpts of earlier blocks, and usage that imports the answer."""
    parts: list[_Part] = []
    for part in map(_Part, sorted(blocks, key=lambda block: block.start)[-_MOST_BLOCKS:]):
        imported = bound_names(it for it in part.statements if isinstance(it, ast.ImportFrom))
        is_usage = not part.defined and any(imported & earlier.defined for earlier in parts)
        is_excerpt = any(part.texts < it.texts and (part.missing or it.acts > part.acts) for it in parts)
        if part.is_code and not is_usage and not is_excerpt:
            parts.append(part)
    return parts


def _is_aside(part: _Part, lines: list[str]) -> bool:
    """A trial on made-up input, or code that its first comment or the sentence before it calls wrong."""
    before = next((line for line in reversed(lines[: part.block.start - 1]) if line.strip()), "")
    sentence = re.split(r"[.!?] +", before.strip())[-1]
    first = part.code.lstrip().partition("\n")[0]
    captions = [
        sentence if sentence.rstrip("*").endswith(":") else "",
        first if first.startswith("#") else "",
    ]
    is_disowned = any(map(_DISOWNED.search, captions)) and not any(map(_OWNED.search, captions))
    return bool(_FEEDS_ITSELF.search(part.code)) or is_disowned


def _whole_script(parts: list[_Part], any_script: bool) -> Chosen | None:
    """The last that reads standard input and prints; or where no function is the answer, the last of all."""
    acting = [part for part in reversed(parts) if part.acts]
    for part in acting:
        chosen = _supplied({part: set(part.statements)}, parts)
        code = _joined(chosen).source
        if reads_input(code) and _PRINTS.search(code):
            # It may be a demo of a function, which a later block can still replace.
            others = parts[parts.index(part) + 1 :] if len(chosen) == 1 else parts
            return _supplied(_latest_definitions(others) | {part: set(part.statements)}, parts)
    if any(_DEFINED.search(part.code) for part in parts) and not any_script:
        return None
    longest = max(len(part.code) for part in parts)
    for part in acting:
        if len(part.code) * _SNIPPET_RATIO > longest:
            chosen = _supplied({part: set(part.statements)}, parts)
            if not any(other.acts for other in chosen if other is not part):
                return chosen
    return None


def _definitions(parts: list[_Part]) -> Chosen | None:
    """The last block that defines something, and other blocks' definitions that it does not replace."""
    chosen = _latest_definitions(parts)
    if not chosen:
        return None
    last = next(part for part in reversed(parts) if part in chosen)
    if not (last.acts and any(last.missing & part.defined for part in parts)):  # Else it tries them out.
        chosen[last] = set(last.statements)
    known = {name for part in parts if part.statements for name in _DEFINED.findall(part.code)}
    for part in parts[parts.index(last) + 1 :]:
        names = _DEFINED.findall(part.code)
        if not part.statements and any(name not in known and not is_demo_name(name) for name in names[:1]):
            chosen[part] = set()  # It may be the answer itself, with an error to report.
    return _supplied(chosen, parts)


def _latest_definitions(parts: list[_Part]) -> Chosen:
    chosen: Chosen = {}
    replaced: set[str] = set()
    for part in reversed(parts):
        if roots := [it for it in part.definitions if replaced.isdisjoint(bound_names([it]))]:
            current = [it for it in part.statements if it in roots or it not in part.definitions]
            chosen[part] = needed_by(roots, current)
        replaced |= part.defined
    return chosen


def _supplied(chosen: Chosen, parts: list[_Part]) -> Chosen:
    """With the statements of other blocks that prepare the names that it lacks."""
    chosen, sought = dict(chosen), set[str]()
    while missing := missing_names([it for kept in chosen.values() for it in kept]) - sought:
        sought |= missing
        for part in reversed(parts):
            if found := missing & part.bound:
                have = bound_names(it for kept in chosen.values() for it in kept)
                others = [it for it in part.statements if have.isdisjoint(bound_names([it]))]
                chosen[part] = chosen.get(part, set()) | needed_by((), others, found)
                missing -= found
    return chosen


def _joined(chosen: Chosen) -> Program:
    """A block that rewrites a definition takes its place, so that the lines which use it come after."""
    placed: dict[int, tuple[int, str]] = {}  # By line of the reply: where it goes, and its text.
    definitions: dict[str, list[int]] = {}
    for part in sorted(chosen, key=lambda part: part.block.start):
        start, lines = part.block.start, part.code.rstrip().split("\n")
        spans = {it: [start + line for line in line_range(it)] for it in chosen[part]}
        own = {name: spans[it] for it in part.definitions if it in spans for name in bound_names([it])}
        replaced = [line for name in own for line in definitions.get(name, ()) if line in placed]
        place = min((placed.pop(line)[0] for line in set(replaced)), default=None)
        is_whole = len(spans) == len(part.statements)
        for line in range(start + 1, start + len(lines) + 1) if is_whole else chain(*spans.values()):
            placed[line] = place or line, lines[line - start - 1]
        definitions |= own
    numbers = sorted(placed, key=lambda line: (placed[line][0], line))
    if len(chosen) > 1:
        numbers.sort(key=lambda line: not placed[line][1].startswith("from __future__"))
    numbers = list(dropwhile(lambda line: not placed[line][1].strip(), numbers))
    return Program("".join(placed[line][1] + "\n" for line in numbers), lines=tuple(numbers))


def _acts(statement: ast.stmt) -> bool:
    calls = (node for node in ast.walk(statement) if isinstance(node, ast.Call))
    return not isinstance(statement, Definition) and not is_definition(statement) and any(calls)


def _is_sketch(statement: ast.stmt) -> bool:
    """A method without its class, or a function that trails off with `...` or is only `pass`."""
    match statement:
        case ast.FunctionDef(args=ast.arguments(args=[ast.arg("self"), *_])):
            return True
        case ast.FunctionDef(body=[*_, ast.Expr(ast.Constant(value))]):
            return value is Ellipsis
        case ast.FunctionDef(body=[ast.Pass()] | [ast.Expr(ast.Constant()), ast.Pass()]):
            return True
    return False
