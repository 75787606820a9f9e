"""Makes up a whole program's standard input."""
