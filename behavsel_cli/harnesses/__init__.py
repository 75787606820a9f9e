"""A file for each kind of call. Its other half is the module of `child.calling` that it names."""
