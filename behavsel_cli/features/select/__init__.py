"""`cluster`, `select` and `show`."""
