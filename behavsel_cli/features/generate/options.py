"""The options of `generate`."""

from dataclasses import dataclass
from pathlib import Path

from behavsel_cli.tasks.options import Comparing, Sources

KEY_VARIABLE, URL_VARIABLE = "OPENAI_API_KEY", "OPENAI_BASE_URL"


@dataclass(frozen=True, kw_only=True)
class GenerateOptions(Sources, Comparing):
    output: Path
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
