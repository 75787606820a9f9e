"""What unquoted YAML means: YAML 1.2's types, and the Python spellings that can mean only one thing."""

import math
import re
from typing import Any

from behavsel_cli.inputs.reading.nodes import paste_advice
from behavsel_cli.model.limits import TOO_LONG, ReadError
from behavsel_cli.model.values import shorten

_WORDS: dict[str, Any] = {
    **dict.fromkeys(("", "~", "null", "Null", "NULL", "None")),
    **dict.fromkeys(("true", "True", "TRUE"), True),
    **dict.fromkeys(("false", "False", "FALSE"), False),
    **dict.fromkeys((".nan", ".NaN", ".NAN", "nan", "NaN"), math.nan),
    **{
        sign + word: float(sign + "inf")
        for sign in ("", "+", "-")
        for word in (".inf", ".Inf", ".INF", "inf", "Infinity")
    },
}
_DIGITS = r"[0-9]+(?:_[0-9]{3})*"  # Only thousands are grouped; `1_2` is more likely a name.
_DECIMAL = rf"(?:{_DIGITS}(?:\.[0-9]*)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?"
_NUMBER = re.compile(
    rf"[-+]?(?:(?P<integer>{_DIGITS})|(?P<based>0x[0-9a-fA-F]+|0o[0-7]+|0b[01]+)|(?P<float>{_DECIMAL}))"
)
_PYTHON = re.compile(
    r"""
      \(.* | [^(]*\)                                 # A tuple, or the pieces that commas cut it into.
    | [-+]?[A-Za-z_][\w.]*\(.*                       # A call: set(), float('inf'), f(1, 2).
    | [bru]['"].*
    | [-+]?(?:math|np|numpy|sys)\.(?:inf|nan|pi|e|maxsize)
    | [-+]?[\d.]+\ *(?:\*\*|<<)\ *[-+\d(].*
    | (?:[-+]?[\d.]+[-+]|[-+])?[\d.]+j
    | [-+]?[\d.]+(?:,\ *[-+]?[\d.]+)+,? | [-+]?[\d.]+,  # A tuple without its brackets.
    """,
    re.VERBOSE,
)


def is_value(text: str) -> bool:
    """Whether it means something other than text."""
    return text in _WORDS or bool(_NUMBER.fullmatch(text))


def plain_value(text: str) -> Any:
    if text in _WORDS:
        return _WORDS[text]
    if number := _NUMBER.fullmatch(text):
        try:
            return float(text) if number["float"] else int(text, 0 if number["based"] else 10)
        except ValueError:
            raise ReadError(TOO_LONG) from None
    if text != text.strip("\N{NO-BREAK SPACE}"):
        raise ReadError(
            f"{shorten(text, 40)!r} would be read as text. {paste_advice(text)}, or put it in quotes"
        )
    if _PYTHON.fullmatch(text):
        raise ReadError(
            f"{shorten(text, 40)} looks like Python, but YAML would read it as text. Write a list as [1, 2], "
            'or the whole input in Python as call: "f((1, 2), 10**9)", or one value as !py "(1, 2)". '
            "If text is meant, put it in quotes"
        )
    return text
