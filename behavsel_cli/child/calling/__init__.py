"""The child's half of each harness: a module with a `Caller`."""
