"""Discards a sketch's wrong fills, many in one process."""
