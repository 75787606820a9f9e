"""Runs programs in sandboxed children of fork servers."""
