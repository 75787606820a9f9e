"""Selects for many tasks."""
