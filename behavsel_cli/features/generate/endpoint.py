"""Where the model is, and the key that opens it."""

import os
from dataclasses import dataclass, field
from ipaddress import ip_address
from urllib.parse import urlsplit

from behavsel_cli.errors import UsageError
from behavsel_cli.features.generate.options import KEY_VARIABLE, URL_VARIABLE, GenerateOptions

_OPENAI = "https://api.openai.com/v1"
_SHORTEST_SECRET = 12  # Local servers take any word as a key, and that word may well occur in code.


@dataclass(frozen=True)
class Endpoint:
    url: str
    key: str = field(repr=False)  # Empty for a server that needs none.
    key_variable: str
    model: str
    temperature: float | None
    max_tokens: int | None
    retries: int
    timeout: float

    def redact(self, text: str, even_if_short: bool = False) -> str:
        is_secret = len(self.key) >= (4 if even_if_short else _SHORTEST_SECRET)
        return text.replace(self.key, "[key]") if is_secret else text

    @property
    def exposes_key(self) -> bool:
        address = urlsplit(self.url)
        try:
            local = address.hostname == "localhost" or ip_address(address.hostname or "").is_loopback
        except ValueError:
            local = False
        return bool(self.key) and address.scheme == "http" and not local


def endpoint_of(options: GenerateOptions) -> Endpoint:
    url, key = _find_access(options.base_url, options.key_env)
    if not options.model:
        raise UsageError("Name the model with --model. Nothing was sent.")
    sampling = options.temperature, options.max_tokens
    return Endpoint(
        url, key, options.key_env, options.model, *sampling, options.retries, options.request_timeout
    )


def _find_access(base_url: str | None, key_variable: str) -> tuple[str, str]:
    """The address and the key. No message repeats what was given, since a key may have been pasted there."""
    key = os.environ.get(key_variable, "").strip()
    url = base_url if base_url is not None else os.environ.get(URL_VARIABLE) or None
    if not key and key_variable != KEY_VARIABLE:
        raise UsageError("--key-env takes the name of an environment variable, and that one is not set.")
    if url is None and not key:
        raise UsageError(
            "No endpoint or key is configured, so nothing was sent. Give --base-url (or set "
            f"{URL_VARIABLE}) for an OpenAI-compatible server, and set {KEY_VARIABLE} if it needs a key."
        )
    if url is None and key_variable != KEY_VARIABLE:
        raise UsageError("--key-env needs --base-url, so that the key goes only where it belongs.")
    if not (key.isascii() and key.isprintable()):
        raise UsageError(f"{key_variable} holds a character that no key has, such as a line break.")
    if url is not None and not _is_plain_address(url):
        raise UsageError(
            "--base-url must look like http://localhost:8000/v1, without a password or a query. "
            f"The key goes in {key_variable}."
        )
    return (url or _OPENAI).rstrip("/"), key


def _is_plain_address(url: str) -> bool:
    try:
        address = urlsplit(url)
        reachable = address.scheme in ("http", "https") and bool(address.hostname) and address.port != 0
    except ValueError:
        return False
    return reachable and url.isprintable() and not ("@" in address.netloc or address.query or " " in url)
