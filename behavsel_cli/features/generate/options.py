"""The options of `generate`."""

from dataclasses import dataclass
from pathlib import Path

from behavsel_cli.errors import UsageError
from behavsel_cli.tasks.options import Comparing, Sources, check_number

KEY_VARIABLE, URL_VARIABLE = "OPENAI_API_KEY", "OPENAI_BASE_URL"
MOST_RUNS, MOST_AT_ONCE = 10_000, 256  # More is a slip of the keyboard, which would be paid for.
REQUEST_SECONDS = (0.001, 86_400)
HIGHEST_TEMPERATURE = 2  # OpenAI's limit.


@dataclass(frozen=True, kw_only=True)
class GenerateOptions(Sources, Comparing):
    output: Path | str
    model: str | None = None
    base_url: str | None = None
    key_env: str = KEY_VARIABLE
    temperature: float | None = None
    max_tokens: int | None = None
    retries: int = 4
    request_timeout: float = 600
    runs: int = 3
    parallel: int = 3
    fix_attempts: int = 2
    feedback_rounds: int = 1
    final_touch: bool = False
    min_agreement: float = 0.0

    def __post_init__(self) -> None:
        for name in ("retries", "fix_attempts", "feedback_rounds"):
            check_number(name, getattr(self, name))
        check_number("runs", self.runs, 1, MOST_RUNS)
        check_number("parallel", self.parallel, 1, MOST_AT_ONCE)
        check_number("request_timeout", self.request_timeout, *REQUEST_SECONDS, whole=False)
        check_number("min_agreement", self.min_agreement, most=1, whole=False)
        if self.temperature is not None:
            check_number("temperature", self.temperature, most=HIGHEST_TEMPERATURE, whole=False)
        if self.max_tokens is not None:
            check_number("max_tokens", self.max_tokens, 1)
        if self.entry and self.min_agreement:
            raise UsageError("With --entry, give --min-agreement to `cluster` or `select` afterwards.")
