"""Format what the commands print."""
