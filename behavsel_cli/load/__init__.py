"""Reads what users give: candidates, inputs, asserts and batch files."""
