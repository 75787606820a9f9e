"""Makes up cases, and shrinks them."""
