"""`diff --base`: a git revision against the working tree, on every function that a change can reach."""
