"""Asks the model. The `openai` package retries rate limits, server errors and lost connections."""

import os
import time
from collections.abc import Callable
from http import HTTPStatus
from typing import Any

import openai

from behavsel_cli.errors import BehavselError, UsageError
from behavsel_cli.features.generate.endpoint import Endpoint
from behavsel_cli.features.generate.options import KEY_VARIABLE
from behavsel_cli.features.generate.plan import NoReplyError
from behavsel_cli.model.values import counted, shorten

_TRIES_FOR_A_WHOLE_REPLY = 3
_FIRST_WAIT, _LONGEST_WAIT = 0.5, 8.0  # Seconds between retries, as the package has them.
_STOPPED = "stopped by the server before its end; see the server's log"
# By finish reason: what is wrong with the reply, and after the semicolon, what to do about it.
_UNFINISHED = {
    **dict.fromkeys(("length", "model_length"), "cut off; allow longer ones with --max-tokens"),
    **dict.fromkeys(("abort", "error", "insufficient_system_resource"), _STOPPED),
    "content_filter": "blocked by the endpoint's content filter; reword the task",
    "repetition": "stopped for repeating itself; raise --temperature, or try another model",
}
_CONNECT_TIMEOUT = 10
_ABOUT_ONE_REQUEST = (400, 413, 422)
_FINAL = (*_ABOUT_ONE_REQUEST, 401, 403, 404)  # Asking again would not help.
_NEWER_NAME = "max_completion_tokens"
_MASK = "***"  # Servers quote the two ends of a key around it.


class Chat:
    """Threads may share one."""

    def __init__(self, endpoint: Endpoint, notify: Callable[[str], None]) -> None:
        self._endpoint, self._notify = endpoint, notify
        self._client = openai.OpenAI(
            base_url=endpoint.url,
            api_key=endpoint.key or "none",
            max_retries=endpoint.retries,
            timeout=openai.Timeout(endpoint.timeout, connect=min(endpoint.timeout, _CONNECT_TIMEOUT)),
        )
        self._options: dict[str, Any] = {}
        if endpoint.key_variable != KEY_VARIABLE:
            self._options["extra_headers"] = _without_account(endpoint.key)
        if endpoint.temperature is not None:
            self._options["temperature"] = endpoint.temperature
        # OpenAI's and Azure's reasoning models refuse the older name, the only one that many servers know.
        is_openai = self._client.base_url.host == "api.openai.com"
        self._length_option = _NEWER_NAME if is_openai else "max_tokens"

    def ask(self, instructions: str, request: str) -> str:
        messages = [
            {"role": "system", "content": self._endpoint.redact(instructions)},
            {"role": "user", "content": self._endpoint.redact(request)},
        ]
        for tries_left in reversed(range(_TRIES_FOR_A_WHOLE_REPLY)):
            reply, fault = self._reply(messages)
            if not fault:
                return self._endpoint.redact(reply)
            if tries_left:
                self._notify(f"A reply was {fault.partition(';')[0]}; asking again.")
        raise NoReplyError(f"after {_TRIES_FOR_A_WHOLE_REPLY} tries the model's reply was still {fault}")

    def _reply(self, messages: list[Any]) -> tuple[str, str]:
        """The text, and what is wrong with it."""
        try:
            completion = self._complete(messages)
            if not completion.choices and completion.choices is not None:
                return "", "empty"
            choice = completion.choices[0]
            if choice.finish_reason in _UNFINISHED:
                said = getattr(choice, "error", None)
                return "", _UNFINISHED[choice.finish_reason] + (f" ({self._said(said)})" if said else "")
            content: Any = choice.message.content or ""
            if isinstance(content, list):
                content = "".join(part.get("text", "") for part in content)
            if refusal := not content.strip() and choice.message.refusal:
                raise NoReplyError(f"the model refused the task ({self._quoted(refusal)}); reword it")
            return content.strip("\n"), "" if content.strip() else "empty"
        except openai.APITimeoutError:
            advice = "Check that it is up, or allow more with --request-timeout."
            raise self._failure(BehavselError, f"did not answer in time ({self._tries}). {advice}") from None
        except openai.APIConnectionError as error:
            cause = f"can't be reached ({self._tries}): {self._quoted(error.__cause__ or error)}"
            raise self._failure(BehavselError, f"{cause}. Check that it is up, and --base-url.") from None
        except (AttributeError, TypeError, LookupError, ValueError):
            cause = "answered with something other than a chat completion. Check --base-url."
            raise self._failure(BehavselError, cause) from None

    def _complete(self, messages: list[Any]) -> Any:
        """A gateway that has already sent HTTP 200 reports a failure in the body, which is retried here."""
        for retry in range(self._endpoint.retries + 1):
            time.sleep(min(_FIRST_WAIT * 2 ** min(retry - 1, 10), _LONGEST_WAIT) if retry else 0)
            completion = self._request(messages)
            error = getattr(completion, "error", None)
            if not error or completion.choices:
                return completion
            code = str(error.get("code")) if isinstance(error, dict) else ""
            status = int(code) if code.isdecimal() else HTTPStatus.OK.value
            if status in _FINAL or _is_out_of_credit(status, error):
                break
        raise self._refusal(status, error)

    def _request(self, messages: list[Any]) -> Any:
        endpoint, name = self._endpoint, self._length_option
        options: dict[str, Any] = self._options | ({name: endpoint.max_tokens} if endpoint.max_tokens else {})
        try:
            return self._client.chat.completions.create(model=endpoint.model, messages=messages, **options)
        except openai.APIStatusError as error:
            if name in options and name != _NEWER_NAME and _NEWER_NAME in str(error.body):
                self._length_option = _NEWER_NAME
                return self._request(messages)
            raise self._refusal(error.status_code, error.body) from None

    @property
    def _tries(self) -> str:
        return counted(self._endpoint.retries + 1, "try", "tries")

    def _said(self, body: object) -> str:
        return self._quoted(
            body.get("message") or body if isinstance(body, dict) else body or "no reason given"
        )

    def _refusal(self, status: int, body: object) -> Exception:
        said = self._said(body)
        if _is_out_of_credit(status, body):
            advice = "Add credit or raise the account's quota; waiting will not help."
            return self._failure(BehavselError, f"says that the quota is used up ({said}). {advice}")
        if isinstance(body, dict) and body.get("code") == "content_filter":
            return NoReplyError(
                f"the endpoint's content filter blocked the request ({said}); reword the task"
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


def _is_out_of_credit(status: int, body: object) -> bool:
    kinds = (body.get("code"), body.get("type")) if isinstance(body, dict) else ()
    return status == HTTPStatus.PAYMENT_REQUIRED or "insufficient_quota" in kinds


def _without_account(key: str) -> dict[str, Any]:
    """The package takes these headers from the environment, where they go with OpenAI's key."""
    custom = [
        line.partition(":")[0].strip() for line in os.environ.get("OPENAI_CUSTOM_HEADERS", "").split("\n")
    ]
    omitted = dict.fromkeys(filter(None, ["OpenAI-Organization", "OpenAI-Project", *custom]), openai.Omit())
    return {**omitted, "Authorization": f"Bearer {key}"}
