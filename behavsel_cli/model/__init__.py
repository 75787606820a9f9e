"""The records that the stages exchange."""
