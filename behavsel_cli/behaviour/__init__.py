"""Sameness, clusters and ranking. Pure: nothing here reads a file or runs a program."""
