"""Tries the sandbox on this machine."""
