"""Makes up a function's arguments."""
