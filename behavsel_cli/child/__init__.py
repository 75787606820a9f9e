"""The only place where candidate code runs. Standard library only, and as little of it as it can."""
