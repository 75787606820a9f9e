"""A small package, to try `diff --base` and `--project` on."""
