"""What `batch` and `score` share: reading many tasks, running them on workers, and continuing."""
