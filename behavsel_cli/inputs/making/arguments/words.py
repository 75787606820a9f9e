"""New strings in the manner of those seen."""

import re
import string
from collections.abc import Sequence
from random import Random

_TOKEN = re.compile(r"[A-Za-z]+|[0-9]+|.", re.DOTALL)
_CLASSES = (string.ascii_lowercase, string.ascii_uppercase, string.digits)
_STRANGERS = (*_CLASSES, " ", "_-.,!?@#:/'")


class Speller:
    def __init__(
        self, rng: Random, seen: Sequence[str], constants: Sequence[str], alphabet: str | None
    ) -> None:
        self._rng = rng
        self._seen = [text[:200] for text in seen[:100]]
        self._closed = alphabet is not None
        self._letters = alphabet or "".join(self._seen) or "abc"
        self._constants = [word for word in constants if not alphabet or not word.strip(alphabet)]
        self._tokens = [token for text in self._seen for token in _TOKEN.findall(text)] or ["a"]
        self._words = [token for token in self._tokens if token.isalpha()]
        self._single = len(seen) > 0 and all(len(text) == 1 for text in seen)

    def fresh(self, like: str, size: int) -> str:
        rng = self._rng
        if self._single:
            return self._letter(like)
        choice = rng.randrange(3 if self._closed else 8)
        if choice == 0:
            return "".join(rng.choices(self._letters, k=size))
        if choice == 1:
            return "".join(rng.choices(rng.choices(self._letters, k=3), k=size))
        if choice == 2:
            return self.changed(self.changed(rng.choice(self._seen or [like])))
        if choice == 3:
            return "".join(self._letter(rng.choice(self._letters)) for _ in range(size))
        if choice == 4:
            return self._joined(like, max(1, size // 2))
        if choice == 5:
            return rng.choice(self._seen or [like])
        return "".join(self._token(token) if rng.random() < 0.6 else token for token in _TOKEN.findall(like))

    def changed(self, text: str) -> str:
        rng = self._rng
        if self._single or not text:
            return self._letter(text)
        start = rng.choice((0, len(text), rng.randrange(len(text)), rng.randrange(len(text))))
        stop = rng.randint(start, len(text))
        head, middle, tail = text[:start], text[start:stop], text[stop:]
        match rng.randrange(9 if self._closed else 14):
            case 0:
                return head + tail
            case 1:
                return head + middle * 2 + tail
            case 2:
                return middle or text[:1]
            case 3:
                return head + self._letter(rng.choice(self._letters)) + text[start:]
            case 4:
                return head + self._letter(text[start : start + 1]) + text[start + 1 :]
            case 5:
                return rng.choice((text[::-1], head + head[::-1], head + head[-2::-1]))
            case 6:
                return head + rng.choice(self._seen or [text]) + tail
            case 7:
                return head + text[start : start + 1] * rng.choice((0, 2, 3)) + text[start + 1 :]
            case 8:
                return head + rng.choice(self._constants or [text]) + text[start:]
            case 9:
                return rng.choice((text.upper(), text.lower(), text.title(), head + middle.swapcase() + tail))
            case 10:
                return head + rng.choice(rng.choice(_STRANGERS)) + text[start:]
            case 11:
                return self._joined(text, rng.randint(1, 5))
        tokens = _TOKEN.findall(text)
        position = rng.randrange(len(tokens))
        tokens[position] = self._token(tokens[position])
        return "".join(tokens)

    def _letter(self, like: str) -> str:
        rng = self._rng
        kin = next((letters for letters in _CLASSES if like and like[0] in letters), self._letters)
        if self._constants and rng.random() < 0.15:
            return rng.choice(rng.choice(self._constants))
        return rng.choice(self._letters if self._closed or rng.random() < 0.4 else kin)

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
        if rng.random() < 0.5:
            return rng.choice([*self._words, *filter(str.isalpha, self._constants), like])
        return "".join(map(self._letter, (like + like[-1] * 3)[: rng.randint(1, len(like) + 2)]))

    def _joined(self, like: str, count: int) -> str:
        """More or fewer of the parts that `like` is made of."""
        rng = self._rng
        separator: str = rng.choice(re.findall(r"[^A-Za-z0-9]+", like) or [""])
        parts = like.split(separator) if separator else [like]
        picked = rng.choices(parts, k=count if separator else 1)
        return separator.join(
            "".join(map(self._token, _TOKEN.findall(part))) if rng.random() < 0.5 else part for part in picked
        )
