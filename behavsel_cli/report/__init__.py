"""Turns results into terminal text, JSON, HTML and JUnit."""
