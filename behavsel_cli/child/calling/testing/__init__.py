"""Runs the user's tests: against stand-ins for a program, or beside it."""
