"""Fits a numeric family."""
