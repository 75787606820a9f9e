"""Pick among programs by what they do."""

__version__ = "0.1.0"
