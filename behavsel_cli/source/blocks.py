"""Finds the blocks of code in a model's reply, fenced or amid prose.

Replies are often not valid Markdown (fences open mid-sentence, or close what was never opened), so a
CommonMark parser would lose them.
"""

import ast
import keyword
import re
from dataclasses import dataclass, field
from functools import cached_property

from behavsel_cli.source.syntax import parse

_OPENING = re.compile(
    r"(?P<before>[^`~]*)(?P<fence>`{3,}+|~{3,}+)[ \t]*+(?P<label>[\w+#.-]*+)(?P<rest>[^`]*)"
)
_PYTHON_LABEL = re.compile(r"(i?python|py)[\d.]*|", re.IGNORECASE)
_STARTS_AS_CODE = re.compile(
    r"(?>(?:[ \t]*+(?:#.*)?\n)*)"
    r"(?:(?:async +)?def \w|class \w+ *[(:]|import \w|from \S+ import |@\w|\"{3}|'{3}|[\w, ]+=|\w+\()"
)
_CODE_INDENT = 4  # A fence indented this much past its opener is inside the code, as in a docstring.
_NO_BREAK_SPACE = "\N{NO-BREAK SPACE}"

_NOTEBOOK_INSTALL = re.compile(r"^[!%]pip3? .*", re.MULTILINE)

_THOUGHTS = r"(?:\w+:)?(?:think|thinking|thoughts?|reasoning|scratchpad)"
_CLOSING_TAG = (
    rf"(?:[<◁\[]/(?i:{_THOUGHTS})[>▷\]]|<\|(?:end_of_thought|END_THINKING)\|>"
    r"|<\|channel\|>final<\|message\|>|assistantfinal)"  # The last is what decoding leaves of the one before.
)
_THOUGHTS_END = re.compile(rf"""(?<!['"`]){_CLOSING_TAG}|{_CLOSING_TAG}(?!['"]|`(?!`))""")  # Unless quoted.
_THOUGHTS_START = re.compile(
    rf"\s*(?:[<◁\[](?i:{_THOUGHTS})[>▷\]]|<\|(?:begin_of_thought|START_THINKING|channel\|>analysis<\|message)\|>)"
)
_END_TOKEN = re.compile(
    r"""(?<!['"`])<[|\uff5c](?:end|END|eo|im_end|file_sep|return)[^<>\n]{0,30}>(?!['"`])|(?:</s>|<eos>) *$""",
    re.MULTILINE,
)
_WRAPPER = re.compile(
    r"^(?:\[(?:BEGIN|DONE|END|/?PYTHON|/?CODE)\]|</?(?:code|answer|solution)>)[ \t]*"
    r"|<\|(?:begin_of_\w+|START_RESPONSE)\|>"
    r"|</(?:code|answer|solution)>(?=\s*\Z)"
    r"|^[A-Z][\w ,']{0,80}[:!.] +(?=def \w+\(.*: *$)",  # As in "Sure! def f(x):".
    re.MULTILINE,
)

_CODE_LINE = re.compile(
    r"""[#@)\]}'"]|[\w.]+[(\[]|\w+\.\w|\w+ *: *[\w.\[\], |]+=|print\b"""
    r"|[(\[]?\*?[\w.]+(?>(?:, *\*?[\w.]+)*),?[)\]]? *(?:[-+*/%|&^]|//|<<|>>|\*\*)?="
)
_READS = re.compile(r"\b(?:input\(|stdin\b|open\(0|fileinput\b|os\.read\(0)")
_SENTENCE = re.compile(
    r"""[^#'"]*(?:[^\W\d]|[)\]`])\.$|\w+\([^#'"]*\) (?:returns|gives|would|will|should) """
)
_THREE_WORDS = re.compile(r"(?=\b([^\W\d]\w*) ([^\W\d]\w*) ([^\W\d]\w*))")
_MOST_BARE_LINES = 5000  # A longer text is no reply, and searching it would take long.
_MOST_ENDS_TRIED = 30  # Each costs a parse.


@dataclass(eq=False)
class Block:
    start: int  # Lines before it in the reply.
    fence: str = "```"
    label: str = ""
    indent: int = 0
    lines: list[str] = field(default_factory=list)

    @cached_property
    def code(self) -> str:
        margin = next((indent_of(line) for line in self.lines if line.strip()), 0)
        code = "\n".join(line[min(margin, indent_of(line)) :] for line in self.lines)
        mended = _NOTEBOOK_INSTALL.sub("", code.replace(_NO_BREAK_SPACE, " "))
        return code if mended == code or _parsed(code) else mended  # In a string, either may be meant.

    @cached_property
    def statements(self) -> list[ast.stmt]:
        """None at all if it does not parse."""
        return _parsed(self.code)

    @property
    def is_python(self) -> bool:
        return bool(_PYTHON_LABEL.fullmatch(self.label) and self.code.strip())

    @property
    def starts_as_code(self) -> bool:
        return bool(_STARTS_AS_CODE.match(self.code))


def answer_in(reply: str) -> str:
    """Without the model's reasoning and control tokens. Lines keep their numbers."""
    reply = re.sub(r"\r\n?", "\n", reply)
    end = max((found.end() for found in _THOUGHTS_END.finditer(reply)), default=0)
    answer = "\n" * reply.count("\n", 0, end) + reply[end:]
    if _THOUGHTS_START.match(answer):
        return ""  # It was cut off before it answered.
    if "[BEGIN]" in answer:
        answer = answer.rstrip().removesuffix("[DONE]")
    return _WRAPPER.sub("", _END_TOKEN.split(answer, maxsplit=1)[0])


def fenced_blocks(answer: str) -> list[Block]:
    # A completion continues a block that the prompt opened, so only the closing fence is there.
    unopened = Block(0, label="python") if _STARTS_AS_CODE.match(answer) else None
    blocks, block, open_quotes = [], unopened, 0
    for number, line in enumerate(answer.split("\n"), 1):
        if block is None:
            block = _opened_by(line, number)
            continue
        if block is unopened:
            open_quotes += line.count('"""') + line.count("'''")
        in_docstring = block is unopened and open_quotes % 2 == 1
        code, fence, after = line.partition(block.fence)
        stands_alone = not code.strip() and indent_of(line) < block.indent + _CODE_INDENT
        ends_code_line = code.strip() and "#" not in code and not after.strip()
        if in_docstring or not (fence and (stands_alone or ends_code_line)):
            block.lines.append(line)
            continue
        block.lines.append(code.rstrip())
        blocks += bare_blocks("\n".join(block.lines), []) if block is unopened else [block]
        block = _opened_by(line, number) if after[:1].isalpha() else None
    return [*blocks, block] if block and block is not unopened else blocks


def bare_blocks(answer: str, fenced: list[Block]) -> list[Block]:
    """The runs of lines that are neither prose nor inside the `fenced` blocks."""
    lines = answer.split("\n")
    if len(lines) > _MOST_BARE_LINES:
        return []
    inside = {at for block in fenced for at in range(block.start - 1, block.start + len(block.lines))}
    prose = [at in inside or is_prose(line) for at, line in enumerate(lines)]
    blocks, start = [], 0
    while start < len(lines):
        text = lines[start].strip()
        # After prose, a line that is neither prose nor code is more of the prose.
        is_start = (
            _CODE_LINE.match(text) or keyword.iskeyword(re.split(r"\W", text)[0]) or not any(prose[:start])
        )
        if text and is_start and not prose[start]:
            blocks.append(_bare_block(lines, prose, start))
            start += len(blocks[-1].lines)
        else:
            start += 1
    return blocks


def is_prose(line: str) -> bool:
    text = line.strip().replace(_NO_BREAK_SPACE, " ")
    if _SENTENCE.match(text):
        return True
    if not text or _CODE_LINE.match(text):
        return False
    before_strings = re.split(r"""[#'"]""", text, maxsplit=1)[0]
    if any(not any(map(keyword.iskeyword, words)) for words in _THREE_WORDS.findall(before_strings)):
        return True
    first = re.split(r"\W", text, maxsplit=1)[0]
    return not keyword.iskeyword(first) and (not first.islower() or first == text.rstrip(":."))


def reads_input(code: str) -> bool:
    return bool(_READS.search(code))


def indent_of(line: str) -> int:
    return len(line) - len(line.lstrip(" \t" + _NO_BREAK_SPACE))


def _bare_block(lines: list[str], prose: list[bool], start: int) -> Block:
    """It ends at prose that is not inside one of its strings or brackets."""
    margin, ends = indent_of(lines[start]), []
    for at in range(start + 1, len(lines) + 1):
        if at == len(lines) or (prose[at] and _ends_code(lines, at, margin)):
            block = Block(start, lines=lines[start:at])
            ends.append(block)
            if block.statements:
                return block
            if len(ends) == _MOST_ENDS_TRIED:
                break
    return next((it for it in ends if (it.code.count('"""') + it.code.count("'''")) % 2 == 0), ends[-1])


def _ends_code(lines: list[str], at: int, margin: int) -> bool:
    """A stray line in the midst of a function is an error in it, and not its end."""
    following = next((line for line in lines[at + 1 : at + 4] if line.strip()), "")
    goes_on = (
        indent_of(following) > margin and not is_prose(following) and not lines[at].rstrip().endswith(":")
    )
    return indent_of(lines[at]) <= margin and not goes_on


def _opened_by(line: str, number: int) -> Block | None:
    opening = _OPENING.fullmatch(line)
    if not opening or (opening["before"].strip() and opening["rest"].strip()):
        return None
    if opening["label"] in ("markdown", "md"):  # It wraps the whole reply.
        return None
    return Block(number, opening["fence"], opening["label"], indent_of(line))


def _parsed(code: str) -> list[ast.stmt]:
    try:
        return parse(code)
    except SyntaxError:
        return []
