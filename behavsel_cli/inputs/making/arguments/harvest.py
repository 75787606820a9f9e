"""Kept for modules that still import `spread` from here."""

from behavsel_cli.inputs.making.maker import spread

__all__ = ["spread"]
