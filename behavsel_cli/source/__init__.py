"""What Python source defines, imports and calls. Nothing here runs it."""
