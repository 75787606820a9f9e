"""Pick among programs by what they do."""

from behavsel_cli.api import cluster, select, signature

__all__ = ["cluster", "select", "signature"]
