"""Joins the stages for each command."""
