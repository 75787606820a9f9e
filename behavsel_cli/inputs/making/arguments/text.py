"""New strings in the manner of those seen."""

import re
import string
from collections.abc import Sequence
from random import Random

from behavsel_cli.inputs.making.arguments.odds import Odds

_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|.", re.DOTALL)
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_STRANGERS = (*_CLASSES, " ", "_-.,!?@#:/'")
_MOST_SEEN, _LONGEST_SEEN = 100, 200  # Enough to learn their letters and words from.


class TextMutator:
    def __init__(
        self, rng: Random, seen: Sequence[str], constants: Sequence[str], alphabet: str | None
    ) -> None:
        self._rng = rng
        self._seen = [text[:_LONGEST_SEEN] for text in seen[:_MOST_SEEN]]
        self._closed = alphabet is not None
        self._letters = alphabet or "".join(self._seen) or "abc"
        self._constants = [word for word in constants if not alphabet or not word.strip(alphabet)]
        self._tokens = [token for text in self._seen for token in _TOKEN.findall(text)] or ["a"]
        self._words = [token for token in self._tokens if token.isalpha()]
        self._single = len(seen) > 0 and all(len(text) == 1 for text in seen)

    def fresh(self, like: str, size: int) -> str:
        if self._single:
            return self._letter(like)
        return self._rng.choice(_CLOSED_MAKINGS if self._closed else _MAKINGS)(self, like, size)

    def changed(self, text: str) -> str:
        rng = self._rng
        if self._single or not text:
            return self._letter(text)
        start = rng.choice((0, len(text), rng.randrange(len(text)), rng.randrange(len(text))))
        stop = rng.randint(start, len(text))
        return rng.choice(_CLOSED_EDITS if self._closed else _EDITS)(self, text, start, stop)

    def _chance(self, odds: float) -> bool:
        return self._rng.random() < odds

    def _any_letters(self, like: str, size: int) -> str:
        return "".join(self._rng.choices(self._letters, k=size))

    def _three_letters(self, like: str, size: int) -> str:
        return "".join(self._rng.choices(self._rng.choices(self._letters, k=3), k=size))

    def _edited_seed(self, like: str, size: int) -> str:
        return self.changed(self.changed(self._seed(like, size)))

    def _kindred_letters(self, like: str, size: int) -> str:
        return "".join(self._letter(self._rng.choice(self._letters)) for _ in range(size))

    def _parts(self, like: str, size: int) -> str:
        return self._joined(like, max(1, size // 2))

    def _seed(self, like: str, size: int) -> str:
        return self._rng.choice(self._seen or [like])

    def _same_pattern(self, like: str, size: int) -> str:
        return "".join(
            self._token(it) if self._chance(Odds.RENEW_TOKEN) else it for it in _TOKEN.findall(like)
        )

    def _delete(self, text: str, start: int, stop: int) -> str:
        return text[:start] + text[stop:]

    def _double(self, text: str, start: int, stop: int) -> str:
        return text[:stop] + text[start:]

    def _keep_middle(self, text: str, start: int, stop: int) -> str:
        return text[start:stop] or text[:1]

    def _insert_letter(self, text: str, start: int, stop: int) -> str:
        return text[:start] + self._letter(self._rng.choice(self._letters)) + text[start:]

    def _replace_letter(self, text: str, start: int, stop: int) -> str:
        return text[:start] + self._letter(text[start : start + 1]) + text[start + 1 :]

    def _mirror(self, text: str, start: int, stop: int) -> str:
        head = text[:start]
        return self._rng.choice((text[::-1], head + head[::-1], head + head[-2::-1]))

    def _splice_seed(self, text: str, start: int, stop: int) -> str:
        return text[:start] + self._rng.choice(self._seen or [text]) + text[stop:]

    def _repeat_letter(self, text: str, start: int, stop: int) -> str:
        return text[:start] + text[start : start + 1] * self._rng.choice((0, 2, 3)) + text[start + 1 :]

    def _insert_constant(self, text: str, start: int, stop: int) -> str:
        return text[:start] + self._rng.choice(self._constants or [text]) + text[start:]

    def _change_case(self, text: str, start: int, stop: int) -> str:
        swapped = text[:start] + text[start:stop].swapcase() + text[stop:]
        return self._rng.choice((text.upper(), text.lower(), text.title(), swapped))

    def _insert_stranger(self, text: str, start: int, stop: int) -> str:
        return text[:start] + self._rng.choice(self._rng.choice(_STRANGERS)) + text[start:]

    def _rejoin(self, text: str, start: int, stop: int) -> str:
        return self._joined(text, self._rng.randint(1, 5))

    def _replace_token(self, text: str, start: int, stop: int) -> str:
        tokens = _TOKEN.findall(text)
        position = self._rng.randrange(len(tokens))
        tokens[position] = self._token(tokens[position])
        return "".join(tokens)

    def _letter(self, like: str) -> str:
        rng = self._rng
        kin = next((letters for letters in _CLASSES if like and like[0] in letters), self._letters)
        if self._constants and self._chance(Odds.LETTER_OF_CONSTANT):
            return rng.choice(rng.choice(self._constants))
        return rng.choice(self._letters if self._closed or self._chance(Odds.LETTER_OF_SEEDS) else kin)

    def _token(self, like: str) -> str:
        rng = self._rng
        if like.isascii() and like.isdigit():
            number = rng.choice(
                (
                    abs(int(like[:18]) + rng.randint(-2, 2)),
                    rng.randrange(10 ** len(like[:18])),
                    rng.randrange(13),
                )
            )
            return str(number).zfill(len(like) if like[0] == "0" else 1)
        if not like.isalpha():
            return like
        if self._chance(Odds.EVEN):
            return rng.choice([*self._words, *filter(str.isalpha, self._constants), like])
        return "".join(map(self._letter, (like + like[-1] * 3)[: rng.randint(1, len(like) + 2)]))

    def _joined(self, like: str, count: int) -> str:
        """More or fewer of the parts that `like` is made of."""
        rng = self._rng
        separator: str = rng.choice(re.findall(r"[^A-Za-z0-9]+", like) or [""])
        parts = like.split(separator) if separator else [like]
        picked = rng.choices(parts, k=count if separator else 1)
        return separator.join(
            "".join(map(self._token, _TOKEN.findall(part))) if self._chance(Odds.EVEN) else part
            for part in picked
        )


# The first of each pair keeps within a closed alphabet. One that is listed twice is twice as likely.
_CLOSED_MAKINGS = (TextMutator._any_letters, TextMutator._three_letters, TextMutator._edited_seed)
_MAKINGS = (
    *_CLOSED_MAKINGS,
    TextMutator._kindred_letters,
    TextMutator._parts,
    TextMutator._seed,
    *[TextMutator._same_pattern] * 2,
)
_CLOSED_EDITS = (
    TextMutator._delete,
    TextMutator._double,
    TextMutator._keep_middle,
    TextMutator._insert_letter,
    TextMutator._replace_letter,
    TextMutator._mirror,
    TextMutator._splice_seed,
    TextMutator._repeat_letter,
    TextMutator._insert_constant,
)
_EDITS = (
    *_CLOSED_EDITS,
    TextMutator._change_case,
    TextMutator._insert_stranger,
    TextMutator._rejoin,
    *[TextMutator._replace_token] * 2,
)
