"""Any value as plain data, from which another process builds a copy of its own."""
