"""Turns values into lines of JSON."""
