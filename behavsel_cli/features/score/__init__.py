"""Judges programs by a task's tests."""
