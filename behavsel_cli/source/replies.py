"""Takes the program out of a model's Markdown reply.

Replies are often not valid Markdown (fences open mid-sentence, or close what was never opened), so a
CommonMark parser would lose them.
"""

import ast
import re
from dataclasses import dataclass, field
from functools import cached_property

from behavsel_cli.source.definitions import is_demo_name
from behavsel_cli.source.syntax import FunctionNode, parse

_OPENING = re.compile(
    r"(?P<before>[^`~]*)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<label>[\w+#.-]*+)(?P<rest>[^`]*)"
)
_PYTHON_LABEL = re.compile(r"(i?python|py)[\d.]*|", re.IGNORECASE)
_STARTS_AS_CODE = re.compile(
    r"(?:[ \t]*(?:#.*)?\n)*+"
    r"(?:(?:async +)?def \w|class \w+ *[(:]|import \w|from \S+ import |@\w|\"{3}|'{3}|[\w, ]+=|\w+\()"
)
_DEFINITION = re.compile(r"^[ \t]*(?:async +)?(?:def|class) \w", re.MULTILINE)
_CODE_INDENT = 4  # A fence indented this much past its opener is inside the code, as in a docstring.


@dataclass
class _Block:
    start: int  # Lines before it in the reply.
    fence: str = "```"
    label: str = ""
    indent: int = 0
    lines: list[str] = field(default_factory=list)

    @cached_property
    def code(self) -> str:
        margin = next((_indent(line) for line in self.lines if line.strip()), 0)
        return "\n".join(line[min(margin, _indent(line)) :] for line in self.lines)

    @cached_property
    def statements(self) -> list[ast.stmt]:
        try:
            return parse(self.code)
        except SyntaxError:
            return []

    @property
    def defines_something(self) -> bool:
        for statement in self.statements:
            match statement:
                case ast.Assign(value=ast.Lambda()):
                    return True
                case _ if isinstance(statement, FunctionNode | ast.ClassDef):
                    if not is_demo_name(statement.name):
                        return True
        return False

    @property
    def only_sets_up(self) -> bool:
        setup = ast.Import | ast.ImportFrom | ast.Assign | ast.AnnAssign
        return bool(self.label and self.statements) and all(isinstance(s, setup) for s in self.statements)


def has_fence(text: str) -> bool:
    return "```" in text or "~~~" in text


def extract_code(reply: str) -> str | None:
    """The reply's code, each line at the number it has in the reply. None if it has no fenced Python."""
    blocks = [b for b in _blocks(reply) if _PYTHON_LABEL.fullmatch(b.label) and b.code.strip()]
    if not blocks:
        return None
    lines: list[str] = []
    for block in _program_blocks(blocks):
        lines += [""] * (block.start - len(lines)) + block.code.split("\n")
    return "\n".join(lines) + "\n"


def _program_blocks(blocks: list[_Block]) -> list[_Block]:
    """Leaves out usage, tests and sample output. Of two versions of a function, the later one wins."""
    defining = [block for block in blocks if block.defines_something]
    if not defining:  # A whole script, or broken code whose error should show at its own line.
        return [max(blocks, key=lambda b: (bool(_DEFINITION.search(b.code)), bool(b.label), len(b.code)))]
    return [b for b in blocks if b.defines_something or (b.only_sets_up and b.start < defining[-1].start)]


def _blocks(reply: str) -> list[_Block]:
    reply = reply.replace("\r\n", "\n")
    thoughts, _, answer = reply.rpartition("</think>")
    if has_fence(answer):  # Drafts in a model's reasoning are not its answer.
        reply = "\n" * thoughts.count("\n") + answer
    # A completion continues a block that the prompt opened, so only the closing fence is there.
    unopened = _Block(0, label="python") if _STARTS_AS_CODE.match(reply) else None
    blocks, block, open_quotes = [], unopened, 0
    for number, line in enumerate(reply.split("\n"), 1):
        if block is None:
            block = _opened_by(line, number)
            continue
        if block is unopened:
            open_quotes += line.count('"""') + line.count("'''")
        in_docstring = block is unopened and open_quotes % 2 == 1
        code, fence, after = line.partition(block.fence)
        stands_alone = not code.strip() and _indent(line) < block.indent + _CODE_INDENT
        ends_code_line = code.strip() and "#" not in code and not after.strip()
        if in_docstring or not (fence and (stands_alone or ends_code_line)):
            block.lines.append(line)
            continue
        block.lines.append(code.rstrip())
        blocks.append(block)
        block = _opened_by(line, number) if after[:1].isalpha() else None
    return [*blocks, block] if block and block is not unopened else blocks


def _opened_by(line: str, number: int) -> _Block | None:
    opening = _OPENING.fullmatch(line)
    if not opening or (opening["before"].strip() and opening["rest"].strip()):
        return None
    return _Block(number, opening["fence"], opening["label"], _indent(line))


def _indent(line: str) -> int:
    return len(line) - len(line.lstrip(" \t"))
