"""Makes up inputs, and shrinks them."""
