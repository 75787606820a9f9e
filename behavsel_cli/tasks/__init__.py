"""What the features share: loading a task, its reference, and its generated cases."""
