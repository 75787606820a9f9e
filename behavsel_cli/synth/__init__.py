"""Fills in programs: the holes of a sketch, or the coefficients of a numeric family."""
