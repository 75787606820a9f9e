"""A folder for each command, with its records, steps and reports."""
