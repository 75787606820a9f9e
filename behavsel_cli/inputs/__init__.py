"""Reads cases from files, makes more, and shrinks them."""
