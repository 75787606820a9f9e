"""What the features' reports share."""
