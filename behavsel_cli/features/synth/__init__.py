"""Fills the holes of a sketch."""
