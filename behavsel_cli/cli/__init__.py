"""A file per command: options in, one call of the API, one report out."""
