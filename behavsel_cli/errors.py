"""The failures that end a command with a message instead of a traceback."""

from importlib.util import find_spec

ON_WINDOWS = "behavsel needs Linux. On Windows, install WSL 2 (`wsl --install`), and run behavsel inside it."


class BehavselError(Exception):
    """behavsel itself failed. Never a candidate's result."""

    exit_code = 3


class NoIsolationError(BehavselError):
    """No sandbox is available, so nothing was run."""

    def __init__(self, cause: str) -> None:
        super().__init__(cause)
        self.cause = cause

    def __str__(self) -> str:
        advice = "To run code that you trust without one, give --isolation none."
        return f"No sandbox is available: {self.cause}. Nothing was run. {advice}"


class UsageError(BehavselError):
    """Bad options or a bad file. The message names the place, the cause and the fix."""

    exit_code = 2


class NoInputsError(UsageError):
    def __init__(self, tried_to_generate: bool) -> None:
        advice = "Put an inputs.yaml beside the candidates, or give --inputs FILE or --examples FILE"
        super().__init__(
            f"There are no inputs, and nothing to generate them from. {advice}; one input is enough to start."
            if tried_to_generate
            else f"There are no inputs. {advice}, or --extra N to generate some."
        )


EXTRAS = {"dask": "distributed", "fit": "scipy", "generate": "openai", "parquet": "pyarrow", "z3": "z3"}


def has_extra(extra: str) -> bool:
    return find_spec(EXTRAS[extra]) is not None


def install_command(extra: str) -> str:
    return f'pip install ".[{extra}]"'


def require_extra(extra: str, purpose: str) -> None:
    if not has_extra(extra):
        raise UsageError(
            f"{purpose} needs the '{extra}' extra. In behavsel's source folder, run: {install_command(extra)}"
        )
