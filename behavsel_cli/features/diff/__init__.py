"""Finds where programs depart from a reference."""
