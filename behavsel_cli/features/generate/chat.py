"""Asks the model. The `openai` package retries rate limits, server errors and lost connections."""

import os
from collections.abc import Callable
from typing import Any

import openai

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.generate.endpoint import Endpoint
from behavsel_cli.features.generate.options import KEY_VARIABLE
from behavsel_cli.features.generate.plan import NoReplyError
from behavsel_cli.model.values import counted, shorten

_TRIES_FOR_A_WHOLE_REPLY = 3
_CONNECT_TIMEOUT = 10
_ABOUT_ONE_REQUEST = (400, 413, 422)
_SENT_UNASKED = ("OPENAI_ORG_ID", "OPENAI_PROJECT_ID", "OPENAI_CUSTOM_HEADERS")
_MASK = "***"  # Servers quote the two ends of a key around it.


class Chat:
    """Threads may share one."""

    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        self._endpoint, self._notify = endpoint, notify
        if endpoint.key_variable != KEY_VARIABLE:
            for name in _SENT_UNASKED:  # These go with the other key, and the package would send them here.
                os.environ.pop(name, None)
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            max_retries=endpoint.retries,
            timeout=openai.Timeout(endpoint.timeout, connect=min(endpoint.timeout, _CONNECT_TIMEOUT)),
        )
        self._options: dict[str, Any] = {}
        if endpoint.temperature is not None:
            self._options["temperature"] = endpoint.temperature
        if endpoint.max_tokens is not None:
            # OpenAI's newer models refuse the older name, which is the only one that many servers know.
            is_openai = self._client.base_url.host == "api.openai.com"
            self._options["max_completion_tokens" if is_openai else "max_tokens"] = endpoint.max_tokens

    def ask(self, instructions: str, request: str) -> str:
        messages = [
            {"role": "system", "content": self._endpoint.redact(instructions)},
            {"role": "user", "content": self._endpoint.redact(request)},
        ]
        for tries_left in reversed(range(_TRIES_FOR_A_WHOLE_REPLY)):
            reply, cut_off = self._complete(messages)
            if reply.strip() and not cut_off:
                return self._endpoint.redact(reply)
            if tries_left:
                self._notify(f"A reply was {'cut off' if cut_off else 'empty'}; asking again.")
        fault = "cut off; allow longer ones with --max-tokens" if cut_off else "empty"
        raise NoReplyError(f"after {_TRIES_FOR_A_WHOLE_REPLY} tries the model's reply was still {fault}")

    def _complete(self, messages: list[Any]) -> tuple[str, bool]:
        endpoint = self._endpoint
        try:
            completion = self._client.chat.completions.create(
                model=endpoint.model, messages=messages, **self._options
            )
            if not completion.choices and completion.choices is not None:
                return "", False
            choice = completion.choices[0]
            content: Any = choice.message.content or ""
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
            return content.strip("\n"), choice.finish_reason in ("length", "content_filter")
        except openai.APIStatusError as error:
            raise self._refusal(error) from None
        except openai.APITimeoutError:
            advice = "Check that it is up, or allow more with --request-timeout."
            raise self._failure(BehavselError, f"did not answer in time ({self._tries}). {advice}") from None
        except openai.APIConnectionError as error:
            cause = f"can't be reached ({self._tries}): {self._quoted(error.__cause__ or error)}"
            raise self._failure(BehavselError, f"{cause}. Check that it is up, and --base-url.") from None
        except (AttributeError, TypeError, LookupError, ValueError):
            cause = "answered with something other than a chat completion. Check --base-url."
            raise self._failure(BehavselError, cause) from None

    @property
    def _tries(self) -> str:
        return counted(self._endpoint.retries + 1, "try", "tries")

    def _refusal(self, error: openai.APIStatusError) -> Exception:
        status, body = error.status_code, error.body
        said = self._quoted(
            body.get("message") or body if isinstance(body, dict) else body or "no reason given"
        )
        if status in _ABOUT_ONE_REQUEST:
            return NoReplyError(f"the endpoint refused the request (HTTP {status}: {said})")
        if status in (401, 403):
            advice = f"{'Check' if self._endpoint.key else 'Set'} the key in {self._endpoint.key_variable}."
            return self._failure(UsageError, f"denied access (HTTP {status}: {said}). {advice}")
        if status == 404:
            advice = "Check --model, and --base-url, which usually ends in /v1."
            return self._failure(UsageError, f"has no such model or path (HTTP 404: {said}). {advice}")
        if status == 429:
            advice = "Wait, lower --parallel or raise --retries."
            return self._failure(BehavselError, f"kept limiting the rate ({self._tries}: {said}). {advice}")
        return self._failure(BehavselError, f"failed (HTTP {status}: {said}).")

    def _quoted(self, said: object) -> str:
        words = self._endpoint.redact(str(said), even_if_short=True).split()
        return shorten(" ".join("[key]" if _MASK in word else word for word in words), 300)

    def _failure(self, kind: type[BehavselError], cause: str) -> BehavselError:
        return kind(self._endpoint.redact(f"The endpoint {self._endpoint.url} {cause}"))
