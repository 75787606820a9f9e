"""Varies and shrinks arguments that are not literals."""
