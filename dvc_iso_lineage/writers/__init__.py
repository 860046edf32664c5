"""Change the user's files, each whole or not at all."""
