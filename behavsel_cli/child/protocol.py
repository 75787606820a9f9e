"""What the parent, the fork server and its children agree on."""

PROGRAM_FILE = "<candidate>"
