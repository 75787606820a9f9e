"""Changes that the seeds give no reason for, but that a caller could make all the same."""

import re
from collections.abc import Iterator, Sequence, Set
from random import Random
from typing import Any

from behavsel_cli.inputs.making.arguments.places import places, replaced
from behavsel_cli.source.constants import Constants

_ODD_TEXTS = (
    "\n",
    "\t",
    "\r\n",
    " ",
    "é",
    "ß",
    "日本",
    "😀",
    '"',
    "'",
    "\\",
    "<",
    "&",
    "%",
    "0",
    "1,0",
    "-",
    "A",
)
_WORD_OR_NUMBER, _LONGEST_TEXT = re.compile(r"[A-Za-z]{2,}|[0-9]+"), 200
_FRACTIONS = (0.5, 0.25, 0.1, 0.001, 0.999)
_POWERS_OF_TWO = (7, 8, 10, 16, 20, 31, 32)  # Where bytes, units and machine integers end.


class Surpriser:
    def __init__(self, rng: Random, constants: Constants, samples: Sequence[Sequence[Any]]) -> None:
        """`samples` are values that the source suggests, for each argument in turn."""
        self._rng, self._samples = rng, samples
        self._numbers, self._words = constants.numbers or [0], constants.words or [""]

    def changed(self, args: tuple[Any, ...]) -> tuple[Any, ...]:
        parts = [(place, part) for place, part in places(args) if part is not ...]
        if not parts:
            return args
        place, part = self._rng.choice(parts)
        surprise = self._rng.choice((*_SURPRISES.get(type(part), ()), Surpriser._other_type))
        samples = self._samples[place[0]] if len(place) == 1 and place[0] < len(self._samples) else ()
        return tuple(replaced(args, place, surprise(self, part, samples)))

    def _other_type(self, part: Any, samples: Sequence[Any]) -> Any:
        converted = {int: str, float: str, list: tuple, tuple: list}.get(type(part), bool)
        return self._rng.choice([None, converted(part), *self._rng.choices(samples or [None], k=2)])

    def _constant_number(self, number: Any, _: object) -> Any:
        # Earlier constants are likelier, since those are the ones that the programs do not share.
        constant = self._numbers[int(self._rng.random() ** 2 * len(self._numbers))]
        return type(number)(self._rng.choice((1, 1, 1, -1)) * constant + self._rng.choice((-1, 0, 0, 1)))

    def _power_of_two(self, number: Any, _: object) -> Any:
        return type(number)(2 ** self._rng.choice(_POWERS_OF_TWO) - self._rng.randrange(2))

    def _fraction(self, number: Any, _: object) -> Any:
        return self._rng.choice((0, self._rng.randrange(-3, 100))) + self._rng.choice(_FRACTIONS)

    def _odd_text(self, text: str, _: object) -> str:
        return self._inserted(text, self._rng.choice(_ODD_TEXTS))

    def _constant_word(self, text: str, _: object) -> str:
        word = self._words[int(self._rng.random() ** 2 * len(self._words))]
        return self._inserted(self._rng.choice((text, text, "")), word)

    def _inserted(self, text: str, piece: str) -> str:
        at = self._rng.choice((0, len(text), self._rng.randint(0, len(text))))
        return text[:at] + piece + text[at:]

    def _constant_key(self, mapping: dict[Any, Any], _: object) -> dict[Any, Any]:
        return mapping | {self._rng.choice(self._words): self._rng.choice([*mapping.values(), 1])}

    def _repeated(self, sequence: Any, _: object) -> Any:
        return sequence[:20] * self._rng.choice((2, 3, 8))


_NUMBER = (*[Surpriser._constant_number] * 3, Surpriser._power_of_two, Surpriser._fraction)
_SURPRISES: dict[type, tuple[Any, ...]] = {
    int: _NUMBER,
    float: _NUMBER,
    str: (*[Surpriser._odd_text, Surpriser._constant_word] * 3, Surpriser._repeated),
    dict: (Surpriser._constant_key,),
    list: (Surpriser._repeated,),
    tuple: (Surpriser._repeated,),
}


def with_constants_swapped_in(
    args: tuple[Any, ...], new: Constants, known: Set[str]
) -> Iterator[tuple[Any, ...]]:
    """Each word of a text that the programs know, such as a month's name, and each number, as a `new` one."""
    numbers = [str(abs(it) + step) for it in new.numbers if type(it) is int for step in (0, 1)]
    for place, text in places(args):
        for token in _WORD_OR_NUMBER.finditer(text[:_LONGEST_TEXT]) if type(text) is str else ():
            for other in numbers if token[0].isdigit() else new.words if token[0] in known else ():
                yield tuple(replaced(args, place, text[: token.start()] + other + text[token.end() :]))
