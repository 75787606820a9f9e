"""Keeps a child inside its boundary and its limits."""
