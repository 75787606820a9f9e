"""A file per command: options in, one workflow, one report out."""
