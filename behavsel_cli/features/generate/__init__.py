"""Has a model write, fix and improve programs."""
