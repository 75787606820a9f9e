"""Reads inputs files, asserts and domains."""
