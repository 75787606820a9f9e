"""Shows how far whole scripts agree."""
